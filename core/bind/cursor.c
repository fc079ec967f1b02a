/* lm.core.cursor: the rows of a query on a SQLite file. */
#include "bind/bind.h"

#include "read/cursor.h"

#define CURSOR "lm.cursor"

/* cursor:read(rows, bytes) -> batch | nil */
static int cursor_read(lua_State *L) {
  lm_cursor *cursor = lm_check_object(L, 1, CURSOR);
  size_t bytes = lm_check_size(L, 3);
  lm_batch *batch = lm_push_batch(L, lm_check_size(L, 2));
  lm_error err;
  lm_check(L, lm_cursor_read(cursor, batch, bytes, &err), &err);
  return batch->rows > 0;
}

/* open(database, sql) -> cursor, columns */
static int open_cursor(lua_State *L) {
  static const luaL_Reg methods[] = {{"read", cursor_read}, {NULL, NULL}};
  lm_database *database = lm_check_object(L, 1, LM_DATABASE_CLASS);
  const char *sql = luaL_checkstring(L, 2);
  lm_cursor **owner = (lm_cursor **)lm_push_owner(L, CURSOR, methods);
  lm_error err;
  lm_check(L, lm_cursor_open(database, sql, owner, &err), &err);
  lua_newtable(L);
  for (int i = 0; i < (int)(*owner)->width; i++) {
    lua_createtable(L, 0, 2);
    lua_pushstring(L, lm_check_memory(L, (char *)sqlite3_column_name((*owner)->statement, i)));
    lua_setfield(L, -2, "name");
    lua_pushstring(L, lm_type_names[(*owner)->declared[i]]);
    lua_setfield(L, -2, "type");
    lua_rawseti(L, -2, i + 1);
  }
  return 2;
}

int luaopen_lm_core_cursor(lua_State *L) {
  static const luaL_Reg functions[] = {{"open", open_cursor}, {NULL, NULL}};
  luaL_newlib(L, functions);
  return 1;
}
