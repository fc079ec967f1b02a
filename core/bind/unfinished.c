/* lm.core.unfinished: the file of a store that is not whole yet. */
#include "bind/bind.h"

#include "store/unfinished.h"

#define UNFINISHED "lm.unfinished"

/* unfinished:place(target) */
static int place(lua_State *L) {
  lm_unfinished *store = lm_check_object(L, 1, UNFINISHED);
  lm_error err;
  lm_check(L, lm_unfinished_place(store, luaL_checkstring(L, 2), &err), &err);
  return 0;
}

/* unfinished:fill(database) */
static int fill(lua_State *L) {
  lm_unfinished *store = lm_check_object(L, 1, UNFINISHED);
  lm_error err;
  lm_check(L, lm_unfinished_fill(store, lm_check_object(L, 2, LM_DATABASE_CLASS), &err), &err);
  return 0;
}

/* unfinished:forget(forgets) */
static int forget(lua_State *L) {
  lm_unfinished_forget(lm_check_object(L, 1, UNFINISHED), lua_toboolean(L, 2));
  return 0;
}

/* open(path, name) -> unfinished */
static int open_unfinished(lua_State *L) {
  static const luaL_Reg methods[] = {
      {"fill", fill}, {"forget", forget}, {"place", place}, {NULL, NULL}};
  const char *path = luaL_checkstring(L, 1), *name = luaL_checkstring(L, 2);
  lm_unfinished **owner = (lm_unfinished **)lm_push_owner(L, UNFINISHED, methods);
  lm_error err;
  lm_check(L, lm_unfinished_open(path, name, owner, &err), &err);
  return 1;
}

int luaopen_lm_core_unfinished(lua_State *L) {
  static const luaL_Reg functions[] = {{"open", open_unfinished}, {NULL, NULL}};
  luaL_newlib(L, functions);
  return 1;
}
