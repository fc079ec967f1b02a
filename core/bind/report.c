/* lm.core.report: the steps behind an entity's report. */
#include "bind/bind.h"

#include "report/fused.h"
#include "report/report.h"

static void check_column(lua_State *L, int at, lm_report *report, lm_reported_column *column) {
  column->name = lm_check_text(L, lm_field(L, at, "name"), &report->step);
  column->by_day = lm_flag(L, at, "by_day");
  column->holders = lm_check_slot_list(L, lm_field(L, at, "holders"), &report->step.shared.arena);
  for (size_t i = 0; i < column->holders.count; i++)
    luaL_argcheck(L, column->holders.at[i] < report->source_count, 1, "no such source");
}

/* step { entity, sources, columns, zone? } -> step */
static int new_report(lua_State *L) {
  luaL_checktype(L, 1, LUA_TTABLE);
  lua_settop(L, 1);
  lm_report *report = lm_push_step(L, sizeof *report, lm_report_run);
  lm_step *step = &report->step;
  report->entity = lm_check_text(L, lm_field(L, 1, "entity"), step);
  report->source_count = lm_check_size(L, lm_field(L, 1, "sources"));
  report->zone = lm_check_zone(L, lm_field(L, 1, "zone"));
  int columns = lm_field(L, 1, "columns");
  size_t count = report->column_count = (size_t)luaL_len(L, columns);
  report->columns = lm_step_alloc(L, step, count, sizeof *report->columns);
  for (size_t i = 0; i < count; i++, lua_settop(L, columns)) {
    lua_geti(L, columns, (lua_Integer)i + 1);
    check_column(L, columns + 1, report, &report->columns[i]);
  }
  step->width = LM_REPORT_COLUMNS + count;
  lm_step_counters(L, step,
                   LM_ENTITY_COUNTERS + report->source_count * LM_SOURCE_COUNTERS +
                       count * LM_COLUMN_COUNTERS);
  lua_settop(L, 2);
  return 1;
}

/* members(id, members, source) -> step */
static int new_members(lua_State *L) {
  lm_list_members *list = lm_push_step(L, sizeof *list, lm_list_members_run);
  list->id = lm_check_slot(L, 1, &list->step);
  list->members = lm_check_slot(L, 2, &list->step);
  list->source = lm_check_size(L, 3);
  return 1;
}

/* failed_lookups(matches, listings) -> step */
static int new_failed_lookups(lua_State *L) {
  lm_failed_lookups *lookups = lm_push_step(L, sizeof *lookups, lm_failed_lookups_run);
  lookups->matches = lm_check_slots(L, 1, &lookups->step);
  lookups->listings = lm_check_slots(L, 2, &lookups->step);
  return 1;
}

int luaopen_lm_core_report(lua_State *L) {
  static const luaL_Reg functions[] = {{"step", new_report},
                                       {"members", new_members},
                                       {"failed_lookups", new_failed_lookups},
                                       {NULL, NULL}};
  luaL_newlib(L, functions);
  return 1;
}
