/* lm.core.sqlite: connections, for the store's catalog and chunks. */
#include "bind/cell.h"

#include "store/bodies.h"

#include <fcntl.h>
#include <unistd.h>

static lm_database *check_database(lua_State *L) {
  return lm_check_object(L, 1, LM_DATABASE_CLASS);
}

static _Noreturn void raise_failure(lua_State *L, lm_database *database, sqlite3_stmt *statement) {
  lm_error err;
  lm_database_failure(database, &err);
  sqlite3_reset(statement);
  lm_raise(L, &err);
}

/* The value stays on the stack while the statement runs, so nothing is copied. */
static int bind_value(lua_State *L, int index, sqlite3_stmt *statement, int parameter) {
  size_t size;
  switch (lua_type(L, index)) {
  case LUA_TNONE:
  case LUA_TNIL:
    return sqlite3_bind_null(statement, parameter);
  case LUA_TNUMBER:
    return lua_isinteger(L, index)
               ? sqlite3_bind_int64(statement, parameter, lua_tointeger(L, index))
               : sqlite3_bind_double(statement, parameter, lua_tonumber(L, index));
  case LUA_TUSERDATA: {
    lm_cell bytes = lm_check_batch(L, index)->bytes;
    return sqlite3_bind_blob64(statement, parameter, bytes.text, bytes.size, SQLITE_STATIC);
  }
  default: {
    const char *text = luaL_checklstring(L, index, &size);
    return sqlite3_bind_text64(statement, parameter, text, size, SQLITE_STATIC, SQLITE_UTF8);
  }
  }
}

static void push_column(lua_State *L, sqlite3_stmt *statement, int column) {
  switch (sqlite3_column_type(statement, column)) {
  case SQLITE_NULL:
    lua_pushnil(L);
    break;
  case SQLITE_INTEGER:
    lua_pushinteger(L, sqlite3_column_int64(statement, column));
    break;
  case SQLITE_FLOAT:
    lua_pushnumber(L, sqlite3_column_double(statement, column));
    break;
  default: {
    const char *bytes = sqlite3_column_blob(statement, column);
    if (!bytes && sqlite3_errcode(sqlite3_db_handle(statement)) == SQLITE_NOMEM)
      lm_check_memory(L, NULL);
    lua_pushlstring(L, bytes, bytes ? (size_t)sqlite3_column_bytes(statement, column) : 0);
  }
  }
}

/* The statement that is argument 2, with the later arguments as its parameters. */
static sqlite3_stmt *bound_statement(lua_State *L, lm_database *database) {
  sqlite3_stmt *statement;
  lm_error err;
  lm_check(L, lm_database_prepare(database, luaL_checkstring(L, 2), &statement, &err), &err);
  int parameters = sqlite3_bind_parameter_count(statement);
  luaL_checkstack(L, parameters + LUA_MINSTACK, "too many parameters");
  for (int i = 0; i < parameters; i++)
    if (bind_value(L, 3 + i, statement, i + 1) != SQLITE_OK)
      raise_failure(L, database, statement);
  return statement;
}

/* database:batch(sql, ...) -> batch */
static int database_batch(lua_State *L) {
  lm_database *database = check_database(L);
  sqlite3_stmt *statement = bound_statement(L, database);
  lm_error err;
  lm_check(L, lm_database_collect(database, statement, lm_push_batch(L, 0), &err), &err);
  return 1;
}

/* database:run(sql, ...) -> rows, last rowid */
static int database_run(lua_State *L) {
  lm_database *database = check_database(L);
  sqlite3_stmt *statement = bound_statement(L, database);
  int result;
  lua_newtable(L);
  for (lua_Integer row = 1; (result = sqlite3_step(statement)) == SQLITE_ROW; row++) {
    int columns = sqlite3_column_count(statement);
    lua_createtable(L, 0, columns);
    for (int column = 0; column < columns; column++) {
      push_column(L, statement, column);
      lua_setfield(L, -2, lm_check_memory(L, (char *)sqlite3_column_name(statement, column)));
    }
    lua_rawseti(L, -2, row);
  }
  if (result != SQLITE_DONE)
    raise_failure(L, database, statement);
  sqlite3_reset(statement);
  lua_pushinteger(L, sqlite3_last_insert_rowid(database->handle));
  return 2;
}

/* database:execute(statements) */
static int database_execute(lua_State *L) {
  lm_database *database = check_database(L);
  if (sqlite3_exec(database->handle, luaL_checkstring(L, 2), NULL, NULL, NULL) != SQLITE_OK)
    raise_failure(L, database, NULL);
  return 0;
}

/* database:in_transaction() -> boolean */
static int database_in_transaction(lua_State *L) {
  lua_pushboolean(L, !sqlite3_get_autocommit(check_database(L)->handle));
  return 1;
}

/* database:has_moved() -> boolean */
static int database_has_moved(lua_State *L) {
  int moved = false;
  (void)sqlite3_file_control(check_database(L)->handle, "main", SQLITE_FCNTL_HAS_MOVED, &moved);
  lua_pushboolean(L, moved);
  return 1;
}

/* database:damaged(detail) */
static int database_damaged(lua_State *L) {
  lm_error err;
  lm_database_damaged(check_database(L), luaL_checkstring(L, 2), &err);
  lm_raise(L, &err);
}

/* database:chunk(body, columns, patched) -> batch */
static int database_chunk(lua_State *L) {
  lm_database *database = check_database(L);
  lua_Integer body = luaL_checkinteger(L, 2);
  luaL_checktype(L, 3, LUA_TTABLE);
  bool patched = lua_toboolean(L, 4);
  lm_batch *batch = lm_push_batch(L, 0);
  lm_slots columns = lm_check_slot_list(L, 3, lm_batch_arena(batch));
  lm_error err;
  lm_check(L, lm_database_read_chunk(database, body, patched, columns, batch, &err), &err);
  return 1;
}

/* database:bundle({ with_ids, rows, bytes }, sql, ...) -> batch, last | nil */
static int database_bundle(lua_State *L) {
  lm_database *database = check_database(L);
  int count = lua_gettop(L);
  lua_rotate(L, 2, -1);
  lm_bundling bundling = {.rows = lm_check_size(L, lm_field(L, count, "rows"))};
  bundling.bytes = lm_check_size(L, lm_field(L, count, "bytes"));
  int with_ids = lm_field(L, count, "with_ids");
  lm_batch *batch = lm_push_batch(L, 0);
  bundling.with_ids = lm_check_slot_list(L, with_ids, lm_batch_arena(batch));
  luaL_argcheck(L, bundling.with_ids.count, 2, "no ids");
  bundling.columns = (lm_slots){bundling.with_ids.count - 1, bundling.with_ids.at + 1};
  sqlite3_stmt *listing = bound_statement(L, database);
  lm_error err;
  lm_check(L, lm_database_read_bundle(database, listing, &bundling, batch, &err), &err);
  if (!batch->bytes.text) {
    lua_toclose(L, -1);
    return 0;
  }
  const lm_chunk_extras *extras = batch->payload;
  lm_push_cell(L, LM_BYTES, extras->names[extras->count]);
  return 2;
}

/* database:add_chunk(batch) -> body, first, outline */
static int database_add_chunk(lua_State *L) {
  lm_batch *batch = lm_check_batch(L, 2);
  int64_t body;
  lm_cell first, outline;
  lm_error err;
  lm_check(L, lm_chunk_describe(batch, &first, &outline, &err), &err);
  lm_check(L, lm_database_write_chunk(check_database(L), batch->bytes, &body, &err), &err);
  lua_pushinteger(L, body);
  lm_push_cell(L, LM_BYTES, first);
  lua_pushlstring(L, outline.text, outline.size);
  return 3;
}

/* open(path, name, mode) -> database */
static int open_database(lua_State *L) {
  static const luaL_Reg methods[] = {{"run", database_run},
                                     {"batch", database_batch},
                                     {"execute", database_execute},
                                     {"in_transaction", database_in_transaction},
                                     {"chunk", database_chunk},
                                     {"bundle", database_bundle},
                                     {"add_chunk", database_add_chunk},
                                     {"damaged", database_damaged},
                                     {"has_moved", database_has_moved},
                                     {NULL, NULL}};
  static const char *const modes[] = {"read", "write", "create", "uri", NULL};
  static const int flags[] = {SQLITE_OPEN_READONLY, SQLITE_OPEN_READWRITE,
                              SQLITE_OPEN_READWRITE | SQLITE_OPEN_CREATE,
                              SQLITE_OPEN_READONLY | SQLITE_OPEN_URI};
  const char *path = luaL_checkstring(L, 1), *name = luaL_checkstring(L, 2);
  int mode = luaL_checkoption(L, 3, NULL, modes);
  lm_database **owner = (lm_database **)lm_push_owner(L, LM_DATABASE_CLASS, methods);
  lm_error err;
  lm_check(L, lm_database_open(path, name, flags[mode], owner, &err), &err);
  return 1;
}

/* reserve(path) -> boolean */
static int reserve(lua_State *L) {
  int file = open(luaL_checkstring(L, 1), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
  lua_pushboolean(L, file >= 0 && close(file) == 0);
  return 1;
}

int luaopen_lm_core_sqlite(lua_State *L) {
  static const luaL_Reg functions[] = {{"open", open_database}, {"reserve", reserve}, {NULL, NULL}};
  luaL_newlib(L, functions);
  lua_pushinteger(L, LM_APPLICATION_ID);
  lua_setfield(L, -2, "APPLICATION_ID");
  lua_pushinteger(L, LM_STORE_FORMAT);
  lua_setfield(L, -2, "STORE_FORMAT");
  return 1;
}
