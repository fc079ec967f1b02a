/* lm.core.workbook: writes xlsx. It is loaded, with libxlsxwriter, on first use. */
#include "bind/bind.h"

#include "export/workbook.h"

#define WORKBOOK "lm.workbook"

enum { PIECE = 1 << 20 };

static lm_workbook *check_unfinished(lua_State *L) {
  lm_workbook *workbook = lm_check_object(L, 1, WORKBOOK);
  luaL_argcheck(L, workbook->book, 1, "already finished");
  return workbook;
}

/* workbook:add(batch, conflicts?) */
static int workbook_add(lua_State *L) {
  lm_workbook *workbook = check_unfinished(L);
  lm_batch *batch = lm_check_batch(L, 2);
  luaL_argcheck(L, batch->width >= workbook->width, 2, "a slot for each column expected");
  size_t conflicts = lua_isnoneornil(L, 3) ? LM_NO_SLOT : lm_check_batch_slot(L, 3, batch);
  lm_error err;
  lm_check(L, lm_workbook_add(workbook, batch, conflicts, &err), &err);
  return 0;
}

/* workbook:finish() */
static int workbook_finish(lua_State *L) {
  lm_error err;
  lm_check(L, lm_workbook_finish(check_unfinished(L), &err), &err);
  return 0;
}

/* workbook:read(start) -> bytes | nil */
static int workbook_read(lua_State *L) {
  const lm_workbook *workbook = lm_check_object(L, 1, WORKBOOK);
  size_t start = lm_check_size(L, 2);
  if (start >= workbook->file->size)
    return 0;
  size_t size = lm_min(workbook->file->size - start, PIECE);
  luaL_Buffer buffer;
  char *to = luaL_buffinitsize(L, &buffer, size);
  lm_error err;
  lm_check(L, lm_spill_read(workbook->file, start, to, size, &err), &err);
  luaL_pushresultsize(&buffer, size);
  return 1;
}

/* open(title, names) -> workbook */
static int open_workbook(lua_State *L) {
  static const luaL_Reg methods[] = {
      {"add", workbook_add}, {"finish", workbook_finish}, {"read", workbook_read}, {NULL, NULL}};
  const char *title = luaL_checkstring(L, 1), **names = lm_check_strings(L, 2);
  lm_workbook **owner = (lm_workbook **)lm_push_owner(L, WORKBOOK, methods);
  lm_error err;
  lm_check(L, lm_workbook_open(title, names, owner, &err), &err);
  return 1;
}

int luaopen_lm_core_workbook(lua_State *L) {
  static const luaL_Reg functions[] = {{"open", open_workbook}, {NULL, NULL}};
  luaL_newlib(L, functions);
  return 1;
}
