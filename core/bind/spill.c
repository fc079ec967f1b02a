/* lm.core.spill: temporary files of batches' bytes. */
#include "bind/bind.h"

#include "base/pages.h"
#include "base/spill.h"

#define SPILL "lm.spill"

/* file:put(batch) -> start, end */
static int spill_put(lua_State *L) {
  lm_spill *spill = lm_check_object(L, 1, SPILL);
  lm_cell bytes = lm_check_batch(L, 2)->bytes;
  lua_pushinteger(L, (lua_Integer)spill->size);
  lm_error err;
  lm_check(L, lm_spill_append(spill, bytes.text, bytes.size, &err), &err);
  lua_pushinteger(L, (lua_Integer)spill->size);
  return 2;
}

/* file:get(start, end) -> batch */
static int spill_get(lua_State *L) {
  const lm_spill *spill = lm_check_object(L, 1, SPILL);
  size_t start = lm_check_size(L, 2), end = lm_check_size(L, 3);
  luaL_argcheck(L, start <= end && end <= spill->size, 3, "not in the file");
  lm_batch *batch = lm_push_batch(L, 0);
  char *bytes = lm_check_memory(L, lm_alloc(lm_batch_arena(batch), end - start, 1));
  batch->bytes = lm_text(bytes, end - start);
  lm_error err;
  lm_check(L, lm_spill_read(spill, start, bytes, end - start, &err), &err);
  return 1;
}

/* file:forget(start, end) */
static int spill_forget(lua_State *L) {
  const lm_spill *spill = lm_check_object(L, 1, SPILL);
  size_t start = lm_check_size(L, 2), end = lm_check_size(L, 3);
  if (start < end)
    lm_spill_forget(spill, start, end - start);
  return 0;
}

/* limit(budget, share) */
static int limit(lua_State *L) {
  lm_pages_limit(lm_check_size(L, 1), lm_check_size(L, 2));
  return 0;
}

/* open() -> file */
static int open_spill(lua_State *L) {
  static const luaL_Reg methods[] = {
      {"put", spill_put}, {"get", spill_get}, {"forget", spill_forget}, {NULL, NULL}};
  lm_spill **owner = (lm_spill **)lm_push_owner(L, SPILL, methods);
  lm_error err;
  lm_check(L, lm_spill_open(owner, &err), &err);
  return 1;
}

int luaopen_lm_core_spill(lua_State *L) {
  static const luaL_Reg functions[] = {{"open", open_spill}, {"limit", limit}, {NULL, NULL}};
  luaL_newlib(L, functions);
  return 1;
}
