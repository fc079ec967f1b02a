/* lm.core.input: streams of bytes, and what else it takes to read files as a source. */
#include "bind/bind.h"

#include "read/arrange.h"
#include "read/input.h"

#include <fnmatch.h>

static lm_input *check_input(lua_State *L) {
  return lm_check_object(L, 1, LM_INPUT_CLASS);
}

static lm_input **push_input(lua_State *L) {
  return (lm_input **)lm_push_owner(L, LM_INPUT_CLASS, NULL);
}

/* file(path, name) -> input */
static int file(lua_State *L) {
  const char *path = luaL_checkstring(L, 1), *name = luaL_checkstring(L, 2);
  lm_error err;
  lm_check(L, lm_input_file(path, name, push_input(L), &err), &err);
  return 1;
}

/* gunzip(input, name) -> input */
static int gunzip(lua_State *L) {
  lm_input *from = check_input(L);
  const char *name = luaL_checkstring(L, 2);
  lm_error err;
  lm_check(L, lm_input_gunzip(from, name, push_input(L), &err), &err);
  return 1;
}

/* decode(input, encoding, name) -> input */
static int decode(lua_State *L) {
  lm_input *from = check_input(L);
  const char *encoding = luaL_checkstring(L, 2), *name = luaL_checkstring(L, 3);
  lm_error err;
  lm_check(L, lm_input_decode(from, encoding, name, push_input(L), &err), &err);
  return 1;
}

/* is_encoding(name) -> boolean */
static int is_encoding(lua_State *L) {
  lua_pushboolean(L, lm_is_encoding(luaL_checkstring(L, 1)));
  return 1;
}

/* hashed(input) -> input */
static int hashed(lua_State *L) {
  lm_input *from = check_input(L);
  lm_error err;
  lm_check(L, lm_input_hashed(from, push_input(L), &err), &err);
  return 1;
}

/* digest(input, size?) -> hex, size, last byte */
static int digest(lua_State *L) {
  uint64_t size = luaL_opt(L, lm_check_size, 2, UINT64_MAX);
  lm_digest found;
  lm_error err;
  lm_check(L, lm_input_digest(check_input(L), size, &found, &err), &err);
  lua_pushstring(L, found.hex);
  lua_pushinteger(L, (lua_Integer)found.size);
  lua_pushlstring(L, &found.last, 1);
  return 3;
}

/* arrange(slots, dropped?, origins?) -> step */
static int arrange(lua_State *L) {
  size_t dropped = luaL_opt(L, lm_check_size, 2, 0);
  int origins = lua_isnoneornil(L, 3) ? 1 : 3;
  lm_arrange *step = lm_push_step(L, sizeof *step, lm_arrange_run);
  step->slots = lm_check_slots(L, 1, &step->step);
  step->origins = lm_check_slots(L, origins, &step->step);
  luaL_argcheck(L, step->origins.count <= step->slots.count, 3, "has more than the slots");
  step->dropped = dropped;
  return 1;
}

/* matches(pattern, name) -> boolean */
static int matches(lua_State *L) {
  lua_pushboolean(L, !fnmatch(luaL_checkstring(L, 1), luaL_checkstring(L, 2), FNM_PERIOD));
  return 1;
}

int luaopen_lm_core_input(lua_State *L) {
  static const luaL_Reg functions[] = {
      {"file", file},       {"gunzip", gunzip},   {"decode", decode},
      {"hashed", hashed},   {"digest", digest},   {"is_encoding", is_encoding},
      {"arrange", arrange}, {"matches", matches}, {NULL, NULL}};
  luaL_newlib(L, functions);
  return 1;
}
