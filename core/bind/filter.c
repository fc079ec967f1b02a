/* lm.core.filter: the step behind lm.filter. */
#include "bind/cell.h"

#include "table/filter.h"

static void check_condition(lua_State *L, int at, lm_step *step, lm_condition *condition) {
  static const char *const operators[] = {"<", "=", "<=", ">", "!=", ">=", "~", NULL};
  static const unsigned accepted[] = {
      LM_BELOW,   LM_EQUAL, LM_BELOW | LM_EQUAL, LM_ABOVE, LM_BELOW | LM_ABOVE, LM_ABOVE | LM_EQUAL,
      LM_CONTAINS};
  condition->slot = lm_check_slot(L, lm_field(L, at, "slot"), step);
  condition->accepted = accepted[luaL_checkoption(L, lm_field(L, at, "operator"), NULL, operators)];
  lm_type type = lm_check_type(L, lm_field(L, at, "type"));
  const char *reason = lm_to_typed_cell(L, lm_field(L, at, "value"), &step->shared.arena, NULL,
                                        type, &condition->value);
  if (reason)
    luaL_error(L, "a condition's value %s", reason);
}

/* new(conditions) -> step */
static int new_filter(lua_State *L) {
  luaL_checktype(L, 1, LUA_TTABLE);
  lua_settop(L, 1);
  lm_filter *filter = lm_push_step(L, sizeof *filter, lm_filter_run);
  lm_step_counters(L, &filter->step, 1);
  filter->count = lua_rawlen(L, 1);
  filter->conditions = lm_step_alloc(L, &filter->step, filter->count, sizeof(lm_condition));
  for (size_t i = 0; i < filter->count; i++, lua_settop(L, 2)) {
    lua_rawgeti(L, 1, (lua_Integer)i + 1);
    check_condition(L, 3, &filter->step, &filter->conditions[i]);
  }
  return 1;
}

int luaopen_lm_core_filter(lua_State *L) {
  static const luaL_Reg functions[] = {{"new", new_filter}, {NULL, NULL}};
  luaL_newlib(L, functions);
  return 1;
}
