/* lm.core.filter: the steps that drop rows for a filter, or for the first of an order. */
#include "bind/cell.h"

#include "table/comparison.h"
#include "table/filter.h"
#include "table/podium.h"

static unsigned check_operator(lua_State *L, int at) {
  static const char *const operators[] = {"<", "=", "<=", ">", "!=", ">=", "~", NULL};
  static const unsigned accepted[] = {
      LM_BELOW,   LM_EQUAL, LM_BELOW | LM_EQUAL, LM_ABOVE, LM_BELOW | LM_ABOVE, LM_ABOVE | LM_EQUAL,
      LM_CONTAINS};
  return accepted[luaL_checkoption(L, at, NULL, operators)];
}

static void check_condition(lua_State *L, int at, lm_step *step, lm_condition *condition) {
  condition->slot = lm_check_slot(L, lm_field(L, at, "slot"), step);
  condition->accepted = check_operator(L, lm_field(L, at, "operator"));
  lm_type type = lm_check_type(L, lm_field(L, at, "type"));
  const char *reason = lm_to_typed_cell(L, lm_field(L, at, "value"), &step->shared.arena, NULL,
                                        type, &condition->value);
  if (reason)
    luaL_error(L, "a condition's value %s", reason);
}

/* new(conditions, marks?) -> step */
static int new_filter(lua_State *L) {
  luaL_checktype(L, 1, LUA_TTABLE);
  bool marks = lua_toboolean(L, 2);
  lua_settop(L, 1);
  lm_filter *filter = lm_push_step_spelling(L, sizeof *filter, lm_filter_run, LM_SPELL_NONE);
  filter->marks = marks;
  lm_step_counters(L, &filter->step, 1);
  filter->count = lua_rawlen(L, 1);
  filter->conditions = lm_step_alloc(L, &filter->step, filter->count, sizeof(lm_condition));
  for (size_t i = 0; i < filter->count; i++, lua_settop(L, 2)) {
    lua_rawgeti(L, 1, (lua_Integer)i + 1);
    check_condition(L, 3, &filter->step, &filter->conditions[i]);
    filter->conditions[i].or_next = i + 1 < filter->count && lm_flag(L, 3, "or_next");
  }
  return 1;
}

/* Reads argument 1. */
static lm_ordering check_ordering(lua_State *L, lm_step *step) {
  lm_ordering first = {.slot = lm_check_slot(L, lm_field(L, 1, "slot"), step)};
  first.falling = strcmp(luaL_checkstring(L, lm_field(L, 1, "folding")), "falling") == 0;
  first.nulls_first = lm_flag(L, 1, "nulls_first");
  lua_pop(L, 2);
  return first;
}

/* screen({ slot, folding, nulls_first }, count) -> step */
static int new_screen(lua_State *L) {
  lua_settop(L, 2);
  size_t count = lm_check_size(L, 2);
  luaL_argcheck(L, count > 0, 2, "no rows are wanted");
  lm_screen *screen = lm_push_step_spelling(L, sizeof *screen, lm_screen_run, LM_SPELL_NONE);
  screen->first = check_ordering(L, &screen->step);
  lm_error err;
  lm_check(L, lm_screen_open(screen, count, &err), &err);
  return 1;
}

/* podium({ slot, folding, nulls_first }, count, key, bytes) -> step */
static int new_podium(lua_State *L) {
  lua_settop(L, 4);
  size_t count = lm_check_size(L, 2);
  luaL_argcheck(L, count > 0 && count <= LM_MOST_PLACES, 2, "too few or too many places");
  lm_podium *podium = lm_push_step_spelling(L, sizeof *podium, lm_podium_run, LM_SPELL_NAMED);
  lm_podium_open(podium);
  podium->wanted = count;
  podium->bytes = lm_check_size(L, 4);
  podium->key = lm_check_slot(L, 3, &podium->step);
  podium->first = check_ordering(L, &podium->step);
  return 1;
}

/* leaders(screen, key) -> step */
static int new_leaders(lua_State *L) {
  lm_screen *screen = lm_check_step(L, lm_screen_run);
  lm_leaders *leaders = lm_push_step(L, sizeof *leaders, lm_leaders_run);
  leaders->step.uses = lm_retain(screen);
  leaders->step.width = screen->step.width;
  leaders->key = lm_check_slot(L, 2, &leaders->step);
  return 1;
}

/* last(screen) -> key?, value?, type */
static int last_leader(lua_State *L) {
  lm_screen *screen = lm_check_step(L, lm_screen_run);
  lm_standing last;
  lm_error err;
  lm_check(L, lm_screen_last(screen, lm_push_scratch(L), &last, &err), &err);
  lm_push_cell(L, LM_BYTES, last.key);
  lm_push_cell(L, last.type, last.first);
  lua_pushstring(L, lm_type_names[last.type]);
  return 3;
}

/* thin(slots) -> step */
static int new_thin(lua_State *L) {
  lm_check_slots(L, 1, lm_push_step_spelling(L, sizeof(lm_step), lm_thin_run, LM_SPELL_FIGURES));
  return 1;
}

/* absent(slot) -> step */
static int new_absent(lua_State *L) {
  lm_absent *absent = lm_push_step_spelling(L, sizeof *absent, lm_absent_run, LM_SPELL_NONE);
  absent->slot = lm_check_slot(L, 1, &absent->step);
  return 1;
}

/* comparison(left, operator, right) -> step */
static int new_comparison(lua_State *L) {
  lm_comparison *comparison =
      lm_push_step_spelling(L, sizeof *comparison, lm_comparison_run, LM_SPELL_FIGURES);
  comparison->step.is_cellwise = true;
  comparison->left = lm_check_slot(L, 1, &comparison->step);
  comparison->accepted = check_operator(L, 2);
  comparison->right = lm_check_slot(L, 3, &comparison->step);
  luaL_argcheck(L, comparison->accepted != LM_CONTAINS, 2, "not an order");
  return 1;
}

int luaopen_lm_core_filter(lua_State *L) {
  static const luaL_Reg functions[] = {
      {"new", new_filter},    {"screen", new_screen},         {"leaders", new_leaders},
      {"last", last_leader},  {"podium", new_podium},         {"thin", new_thin},
      {"absent", new_absent}, {"comparison", new_comparison}, {NULL, NULL}};
  luaL_newlib(L, functions);
  lua_pushinteger(L, LM_MOST_PLACES);
  lua_setfield(L, -2, "MOST_PLACES");
  return 1;
}
