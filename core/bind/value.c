/* lm.core.value: typed values and their conversions. */
#include "bind/classes.h"

#include "value/convert.h"

/* printed(value) -> string | nil | nil, reason */
static int printed(lua_State *L) {
  lua_settop(L, 1);
  lm_type type;
  lm_cell cell;
  const char *reason = lm_to_cell(L, 1, lm_push_scratch(L), &type, &cell);
  lm_push_printed(L, type, reason ? LM_NULL : cell);
  lua_pushstring(L, reason);
  return reason ? 2 : (lua_pop(L, 1), 1);
}

/* convert(value, type, zone?) -> value | nil, reason */
static int convert(lua_State *L) {
  lua_settop(L, 3);
  lm_type type = lm_check_type(L, 2);
  const lm_zone *zone = lm_check_zone(L, 3);
  lm_cell cell;
  const char *reason = lm_to_typed_cell(L, 1, lm_push_scratch(L), zone, type, &cell);
  lm_push_cell(L, type, reason ? LM_NULL : cell);
  lua_pushstring(L, reason);
  return reason ? 2 : (lua_pop(L, 1), 1);
}

/* type(value) -> type | nil */
static int type_of(lua_State *L) {
  lua_settop(L, 1);
  lm_type type;
  lm_cell cell;
  bool known = !lm_to_cell(L, 1, lm_push_scratch(L), &type, &cell) && cell.size;
  lua_pushstring(L, known ? lm_type_names[type] : NULL);
  return 1;
}

/* common_type(a, b) -> type */
static int common_type(lua_State *L) {
  lua_pushstring(L, lm_type_names[lm_common_type(lm_check_type(L, 1), lm_check_type(L, 2))]);
  return 1;
}

/* is_zone(name) -> boolean */
static int is_zone(lua_State *L) {
  lua_pushboolean(L, lm_find_zone(L, luaL_checkstring(L, 1)) != NULL);
  return 1;
}

int luaopen_lm_core_value(lua_State *L) {
  static const luaL_Reg functions[] = {
      {"printed", printed},  {"convert", convert},         {"type", type_of},
      {"is_zone", is_zone},  {"common_type", common_type}, {"decimal", lm_new_decimal},
      {"date", lm_new_date}, {"time", lm_new_time},        {NULL, NULL}};
  luaL_newlib(L, functions);
  return 1;
}
