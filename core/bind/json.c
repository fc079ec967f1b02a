/* lm.core.json: reads JSON and JSON Lines. It is loaded, with yajl, on first use. */
#include "bind/bind.h"

#include "json/members.h"
#include "json/records.h"

#define RECORDS "lm.records"

/* records:read(rows, bytes) -> batch | nil */
static int records_read(lua_State *L) {
  lm_records *records = lm_check_object(L, 1, RECORDS);
  size_t bytes = lm_check_size(L, 3);
  lm_batch *batch = lm_push_batch(L, lm_check_size(L, 2));
  lm_error err;
  lm_check(L, lm_records_read(records, batch, bytes, &err), &err);
  return batch->rows > 0;
}

/* records:skipped() -> integer */
static int records_skipped(lua_State *L) {
  lua_pushinteger(L, ((const lm_records *)lm_check_object(L, 1, RECORDS))->skipped);
  return 1;
}

/* open(input, name, path?, keeps_raw?) -> step, records */
static int open_records(lua_State *L) {
  static const luaL_Reg methods[] = {
      {"read", records_read}, {"skipped", records_skipped}, {NULL, NULL}};
  lm_input *input = lm_check_object(L, 1, LM_INPUT_CLASS);
  lua_settop(L, 4);
  lm_members *members = lm_push_step(L, sizeof *members, lm_members_run);
  members->step.width = LM_LOOSE_FIRST;
  members->name = lm_check_text(L, 2, &members->step).text;
  members->by_lines = lua_isnil(L, 3);
  members->keeps_raw = lua_toboolean(L, 4);
  size_t count = 0;
  const lm_cell *path = members->by_lines ? NULL : lm_check_texts(L, 3, &members->step, &count);
  lm_records **owner = (lm_records **)lm_push_owner(L, RECORDS, methods);
  lm_error err;
  lm_check(L,
           members->by_lines ? lm_records_of_lines(input, members->name, owner, &err)
                             : lm_records_of_array(input, members->name, path, count, owner, &err),
           &err);
  return 2;
}

int luaopen_lm_core_json(lua_State *L) {
  static const luaL_Reg functions[] = {{"open", open_records}, {NULL, NULL}};
  luaL_newlib(L, functions);
  return 1;
}
