/* lm.core.postgres: connections to PostgreSQL. It is loaded, with libpq, on first use. */
#include "bind/bind.h"

#include "remote/postgres.h"

#define POSTGRES "lm.postgres"

/* Raises `err` after the name that the connection, at `index`, was given. */
static void check(lua_State *L, int index, lm_status status, const lm_error *err) {
  if (status == LM_OK)
    return;
  lm_error named;
  lua_getiuservalue(L, index, 1);
  lm_describe(&named, status, "%s: %s", lua_tostring(L, -1), err->message);
  lm_raise(L, &named);
}

/* db:start(sql, parameters?) -> columns */
static int db_start(lua_State *L) {
  lm_postgres *db = lm_check_object(L, 1, POSTGRES);
  const char *sql = luaL_checkstring(L, 2);
  int count = lua_isnoneornil(L, 3) ? 0 : (int)luaL_len(L, 3);
  lm_error err;
  check(L, 1, lm_postgres_start(db, sql, count, count ? lm_check_strings(L, 3) : NULL, &err), &err);
  lua_newtable(L);
  for (int i = 0; i < PQnfields(db->next); i++) {
    lua_createtable(L, 0, 2);
    lua_pushstring(L, PQfname(db->next, i));
    lua_setfield(L, -2, "name");
    lua_pushstring(L, lm_type_names[lm_postgres_type(db, i)]);
    lua_setfield(L, -2, "type");
    lua_rawseti(L, -2, i + 1);
  }
  return 1;
}

/* db:read(rows, bytes) -> batch | nil */
static int db_read(lua_State *L) {
  lm_postgres *db = lm_check_object(L, 1, POSTGRES);
  size_t bytes = lm_check_size(L, 3);
  lm_batch *batch = lm_push_batch(L, lm_check_size(L, 2));
  lm_error err;
  check(L, 1, lm_postgres_read(db, batch, bytes, &err), &err);
  return batch->rows > 0;
}

/* db:copy(batch?) */
static int db_copy(lua_State *L) {
  lm_postgres *db = lm_check_object(L, 1, POSTGRES);
  const lm_cell *bytes = lua_isnoneornil(L, 2) ? NULL : &lm_check_batch(L, 2)->bytes;
  lm_error err;
  check(L, 1, lm_postgres_copy(db, bytes, &err), &err);
  return 0;
}

/* db:refusal() -> detail?, context? */
static int db_refusal(lua_State *L) {
  const lm_postgres *db = lm_check_object(L, 1, POSTGRES);
  lua_pushstring(L, PQresultErrorField(db->next, PG_DIAG_MESSAGE_DETAIL));
  lua_pushstring(L, PQresultErrorField(db->next, PG_DIAG_CONTEXT));
  return 2;
}

/* connect(name, keys, values, timeout) -> db */
static int connect_to(lua_State *L) {
  static const luaL_Reg methods[] = {{"start", db_start},
                                     {"read", db_read},
                                     {"copy", db_copy},
                                     {"refusal", db_refusal},
                                     {NULL, NULL}};
  int timeout = (int)lm_check_size(L, 4);
  const char **keys = lm_check_strings(L, 2), **values = lm_check_strings(L, 3);
  luaL_argcheck(L, lua_rawlen(L, 2) == lua_rawlen(L, 3), 3, "needs a value for each key");
  lm_postgres **owner = (lm_postgres **)lm_push_owner(L, POSTGRES, methods);
  lua_pushstring(L, luaL_checkstring(L, 1));
  lua_setiuservalue(L, -2, 1);
  lm_error err;
  check(L, -1, lm_postgres_connect(keys, values, timeout, owner, &err), &err);
  return 1;
}

static int push_options(lua_State *L) {
  lua_newtable(L);
  for (const PQconninfoOption *option = lua_touserdata(L, 1); option->keyword; option++) {
    lua_pushstring(L, option->val);
    lua_setfield(L, -2, option->keyword);
  }
  return 1;
}

/* parse(url) -> parameters | nil. libpq's reason is not passed on: it quotes the URL. */
static int parse(lua_State *L) {
  PQconninfoOption *options = PQconninfoParse(luaL_checkstring(L, 1), NULL);
  if (!options)
    return 0;
  lua_pushcfunction(L, push_options);
  lua_pushlightuserdata(L, options);
  int status = lua_pcall(L, 1, 1, 0);
  PQconninfoFree(options);
  return status == LUA_OK ? 1 : lua_error(L);
}

int luaopen_lm_core_postgres(lua_State *L) {
  static const luaL_Reg functions[] = {{"connect", connect_to}, {"parse", parse}, {NULL, NULL}};
  luaL_newlib(L, functions);
  return 1;
}
