#include "bind/classes.h"

#include "value/convert.h"

#include <stdarg.h>

void lm_misused(lua_State *L, const char *format, ...) {
  luaL_where(L, 1);
  va_list arguments;
  va_start(arguments, format);
  lua_pushvfstring(L, format, arguments);
  va_end(arguments);
  lua_concat(L, 2);
  lm_error err;
  lm_describe(&err, LM_EINPUT, "%s", lua_tostring(L, -1));
  lm_raise(L, &err);
}

void lm_refuse(lua_State *L, int index, const char *reason) {
  lm_check_reason(L, reason);
  enum { SHOWN = 80 };
  int type = lua_type(L, index);
  if (type == LUA_TSTRING && lua_rawlen(L, index) <= SHOWN)
    lm_misused(L, "\"%s\" %s", lua_tostring(L, index), reason);
  else if (type == LUA_TSTRING || type == LUA_TTABLE || type == LUA_TFUNCTION)
    lm_misused(L, "a %s %s", type == LUA_TSTRING ? "long text" : lua_typename(L, type), reason);
  lm_misused(L, "%s %s", type == LUA_TNONE ? "nil" : luaL_tolstring(L, index, NULL), reason);
}

lua_Integer lm_check_whole(lua_State *L, int index) {
  int whole;
  lua_Integer number = lua_tointegerx(L, index, &whole);
  if (!whole)
    lm_refuse(L, index, "is not a whole number");
  return number;
}

lm_cell lm_check_value(lua_State *L, int index, lm_type type, const lm_zone *zone,
                       lm_decimal_room *room) {
  lm_arena *arena = lm_decimal_arena(room);
  lm_type own = LM_TEXT;
  lm_cell cell = lm_text("", 0);
  const char *reason = NULL;
  if (lua_type(L, index) == LUA_TSTRING) {
    cell.text = lua_tolstring(L, index, &cell.size);
    if (cell.size > LM_MAX_DECIMAL)
      lm_refuse(L, index, type == LM_NUMERIC ? lm_too_many_digits : "is not a date or a time");
    cell.text = memcpy(room->bytes, cell.text, cell.size);
  } else if (lua_type(L, index) == LUA_TNUMBER) {
    reason = lm_to_cell(L, index, arena, &own, &cell);
  } else {
    /* Any other value stays an empty text, for which each type says what it would read. */
    lm_to_typed_value(L, index, &own, &cell);
  }
  if (reason || (reason = lm_convert(arena, zone, own, cell, type, &cell)))
    lm_refuse(L, index, reason);
  return cell;
}

static int to_string(lua_State *L) {
  lm_type type;
  lm_cell cell;
  luaL_argexpected(L, lm_to_typed_value(L, 1, &type, &cell), 1,
                   "an lm.decimal, lm.date or lm.time");
  lm_push_printed(L, type, cell);
  return 1;
}

static int concatenate(lua_State *L) {
  for (int i = 1; i <= 2; i++) {
    if (!lua_isstring(L, i) && lua_type(L, i) != LUA_TUSERDATA)
      lm_refuse(L, i, "cannot be concatenated");
    luaL_tolstring(L, i, NULL);
  }
  lua_concat(L, 2);
  return 1;
}

void lm_define_class(lua_State *L, const char *class_name, const luaL_Reg *operators,
                     const luaL_Reg *methods) {
  static const luaL_Reg common[] = {
      {"__tostring", to_string}, {"__concat", concatenate}, {NULL, NULL}};
  luaL_newmetatable(L, class_name);
  luaL_setfuncs(L, common, 0);
  /* Sealed, so that values behave alike in the Lua states of all threads. */
  lua_pushstring(L, class_name);
  lua_setfield(L, -2, "__metatable");
  lua_newtable(L);
  luaL_setfuncs(L, methods, 0);
  lua_pushvalue(L, -1);
  lua_setfield(L, -3, "__index");
  luaL_setfuncs(L, operators, 1);
  lua_pop(L, 1);
}

void lm_define_values(lua_State *L) {
  lm_define_decimal(L);
  lm_define_date_and_time(L);
}
