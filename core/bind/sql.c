/* lm.core.sql: read-only SQL over a store's tables. */
#include "bind/cell.h"

#include "sql/engine.h"

#define ENGINE_CLASS "lm.engine"

typedef struct {
  lua_State *L;
  lua_Hook hook;
} caller;

/* Ctrl-C sets a hook, which cannot run before C returns. */
static bool has_new_hook(void *context) {
  const caller *from = context;
  return lua_gethook(from->L) != from->hook;
}

static lm_engine *check_engine(lua_State *L) {
  return lm_check_object(L, 1, ENGINE_CLASS);
}

/* engine:mount(place, alias?) */
static int engine_mount(lua_State *L) {
  const char *place = luaL_checkstring(L, 2), *alias = luaL_optstring(L, 3, NULL);
  lm_error err;
  lm_check(L, lm_engine_mount(check_engine(L), place, alias, &err), &err);
  return 0;
}

/* engine:prepare(sql) -> names, declared types */
static int engine_prepare(lua_State *L) {
  lm_engine *engine = check_engine(L);
  lm_error err;
  lm_check(L, lm_engine_prepare(engine, luaL_checkstring(L, 2), &err), &err);
  lua_newtable(L);
  lua_newtable(L);
  for (int i = 0; i < sqlite3_column_count(engine->statement); i++) {
    lua_pushstring(L, lm_check_memory(L, (char *)sqlite3_column_name(engine->statement, i)));
    lua_rawseti(L, -3, i + 1);
    lua_pushstring(L, sqlite3_column_decltype(engine->statement, i));
    lua_rawseti(L, -2, i + 1);
  }
  return 2;
}

/* engine:fetch(types, most) -> batch | nil */
static int engine_fetch(lua_State *L) {
  lm_engine *engine = check_engine(L);
  if (!engine->statement)
    return 0;
  lm_batch *batch = lm_push_batch(L, lm_check_size(L, 3));
  int width = sqlite3_column_count(engine->statement);
  lm_type *types =
      lm_check_memory(L, lm_alloc(lm_batch_arena(batch), (size_t)width + 1, sizeof *types));
  for (int i = 0; i < width; i++, lua_pop(L, 1)) {
    lua_geti(L, 2, i + 1);
    types[i] = lm_check_type(L, lua_gettop(L));
  }
  lm_error err;
  engine->context = &(caller){L, lua_gethook(L)};
  engine->interrupted = has_new_hook;
  lm_status status = lm_engine_fetch(engine, types, batch, &err);
  engine->interrupted = NULL;
  lm_check(L, status, &err);
  return batch->rows > 0;
}

/* open(store, seconds?) -> engine */
static int open_engine(lua_State *L) {
  static const luaL_Reg methods[] = {
      {"mount", engine_mount}, {"prepare", engine_prepare}, {"fetch", engine_fetch}, {NULL, NULL}};
  lm_database *store = lm_check_object(L, 1, LM_DATABASE_CLASS);
  double seconds = luaL_optnumber(L, 2, 0);
  lm_engine **owner = (lm_engine **)lm_push_owner(L, ENGINE_CLASS, methods);
  lm_error err;
  lm_check(L, lm_engine_open(store, seconds, owner, &err), &err);
  return 1;
}

int luaopen_lm_core_sql(lua_State *L) {
  static const luaL_Reg functions[] = {{"open", open_engine}, {NULL, NULL}};
  luaL_newlib(L, functions);
  return 1;
}
