/* The class lm.decimal. An operand may also be an integer, or the text of a plain number. */
#include "bind/classes.h"

#include "value/arithmetic.h"

static lm_cell check_decimal(lua_State *L, int index, lm_decimal_room *room) {
  return lm_check_value(L, index, LM_NUMERIC, NULL, room);
}

static int give(lua_State *L, const char *reason, const lm_cell *result) {
  if (lm_check_reason(L, reason))
    lm_misused(L, "the result %s", reason);
  lm_push_cell(L, LM_NUMERIC, *result);
  return 1;
}

int lm_new_decimal(lua_State *L) {
  lm_decimal_room room;
  lm_push_cell(L, LM_NUMERIC, check_decimal(L, 1, &room));
  return 1;
}

static int operate(lua_State *L, lm_decimal_operator *operation) {
  lm_decimal_room rooms[3];
  lm_cell a = check_decimal(L, 1, &rooms[0]), b = check_decimal(L, 2, &rooms[1]), result;
  return give(L, operation(lm_decimal_arena(&rooms[2]), a, b, &result), &result);
}

static int add(lua_State *L) {
  return operate(L, lm_decimal_add);
}

static int subtract(lua_State *L) {
  return operate(L, lm_decimal_subtract);
}

static int multiply(lua_State *L) {
  return operate(L, lm_decimal_multiply);
}

static int divide(lua_State *L) {
  return operate(L, lm_decimal_divide);
}

static int floor_divide(lua_State *L) {
  return operate(L, lm_decimal_floor_divide);
}

static int modulo(lua_State *L) {
  return operate(L, lm_decimal_modulo);
}

static int negate(lua_State *L) {
  lua_pushinteger(L, 0);
  lua_insert(L, 1);
  return subtract(L);
}

static int order(lua_State *L) {
  lm_decimal_room rooms[2];
  lm_cell a = check_decimal(L, 1, &rooms[0]);
  return lm_decimal_compare(a, check_decimal(L, 2, &rooms[1]));
}

static int equal(lua_State *L) {
  lua_pushboolean(L, luaL_testudata(L, 1, LM_DECIMAL_CLASS) &&
                         luaL_testudata(L, 2, LM_DECIMAL_CLASS) && order(L) == 0);
  return 1;
}

static int less(lua_State *L) {
  lua_pushboolean(L, order(L) < 0);
  return 1;
}

static int at_most(lua_State *L) {
  lua_pushboolean(L, order(L) <= 0);
  return 1;
}

/* decimal:equals(number) -> boolean */
static int equals(lua_State *L) {
  lua_pushboolean(L, order(L) == 0);
  return 1;
}

/* decimal:abs() -> decimal */
static int absolute(lua_State *L) {
  lm_decimal_room room;
  lm_push_cell(L, LM_NUMERIC, lm_decimal_abs(check_decimal(L, 1, &room)));
  return 1;
}

static lm_rounding check_rounding(lua_State *L, int index) {
  static const char *const names[] = {"half_up", "half_even", "up", "down", "ceiling", "floor"};
  const char *name = lua_isnoneornil(L, index) ? names[0] : lua_tostring(L, index);
  for (size_t i = 0; name && i < sizeof names / sizeof *names; i++)
    if (strcmp(name, names[i]) == 0)
      return (lm_rounding)i;
  lm_refuse(L, index, "is no way to round; use half_up, half_even, up, down, ceiling or floor");
}

/* decimal:round(places?, rounding?) -> decimal */
static int rounded(lua_State *L) {
  lua_Integer places = lua_isnoneornil(L, 2) ? 0 : lm_check_whole(L, 2);
  if (places < -LM_MAX_DIGITS || places > LM_MAX_DIGITS)
    lm_refuse(L, 2, "is too many places; use at most 1000");
  lm_rounding rounding = check_rounding(L, 3);
  lm_decimal_room rooms[2];
  lm_cell decimal = check_decimal(L, 1, &rooms[0]), result;
  return give(
      L, lm_decimal_round(lm_decimal_arena(&rooms[1]), decimal, (int)places, rounding, &result),
      &result);
}

/* decimal:fixed(places, rounding?) -> string */
static int fixed(lua_State *L) {
  if (lm_check_whole(L, 2) < 0)
    lm_refuse(L, 2, "is not a number of places; use 0 or more");
  size_t places = lm_check_size(L, 2), size;
  rounded(L);
  const char *text = luaL_tolstring(L, -1, &size), *point = strchr(text, '.');
  luaL_Buffer padded;
  luaL_buffinit(L, &padded);
  luaL_addlstring(&padded, text, size);
  if (places && !point)
    luaL_addchar(&padded, '.');
  for (size_t written = point ? strlen(point + 1) : 0; written < places; written++)
    luaL_addchar(&padded, '0');
  luaL_pushresult(&padded);
  return 1;
}

/* decimal:tointeger() -> integer | nil */
static int to_integer(lua_State *L) {
  lm_decimal_room room;
  int64_t whole;
  if (lm_decimal_to_bigint(check_decimal(L, 1, &room), &whole))
    lua_pushinteger(L, whole);
  else
    luaL_pushfail(L);
  return 1;
}

void lm_define_decimal(lua_State *L) {
  static const luaL_Reg operators[] = {
      {"__add", add},    {"__sub", subtract},      {"__mul", multiply}, {"__div", divide},
      {"__mod", modulo}, {"__idiv", floor_divide}, {"__unm", negate},   {"__eq", equal},
      {"__lt", less},    {"__le", at_most},        {NULL, NULL}};
  static const luaL_Reg methods[] = {{"abs", absolute},         {"round", rounded},
                                     {"fixed", fixed},          {"equals", equals},
                                     {"tointeger", to_integer}, {NULL, NULL}};
  lm_define_class(L, LM_DECIMAL_CLASS, operators, methods);
}
