/* lm.core.derive: aggregates, and values relative to earlier rows. */
#include "bind/bind.h"

#include "derive/cells.h"
#include "derive/group.h"
#include "derive/relative.h"

/* group(key, { { slot, aggregation, label }, ... }, limit) -> step */
static int new_group(lua_State *L) {
  static const char *const aggregations[] = {"sum", "count", "min", "max", "list", NULL};
  lua_settop(L, 3);
  lm_group *group = lm_push_step(L, sizeof *group, lm_group_run);
  lm_grouping *grouping = &group->grouping;
  lm_group_open(group);
  group->limit = lm_check_size(L, 3);
  grouping->key = lm_check_slot(L, 1, &group->step);
  grouping->count = (size_t)luaL_len(L, 2);
  grouping->aggregates = lm_step_alloc(L, &group->step, grouping->count, sizeof(lm_aggregate));
  for (size_t i = 0; i < grouping->count; i++, lua_settop(L, 4)) {
    lm_aggregate *aggregate = &grouping->aggregates[i];
    lua_geti(L, 2, (lua_Integer)i + 1);
    aggregate->slot = lm_check_slot(L, lm_field(L, 5, "slot"), &group->step);
    aggregate->label = lm_check_text(L, lm_field(L, 5, "label"), &group->step);
    aggregate->aggregation =
        (lm_aggregation)luaL_checkoption(L, lm_field(L, 5, "aggregation"), NULL, aggregations);
  }
  return 1;
}

/* rest(group) -> batch | nil */
static int rest(lua_State *L) {
  lm_group *group = lm_check_step(L, lm_group_run);
  lm_batch *batch = lm_push_batch(L, 0);
  lm_error err;
  lm_check(L, lm_group_rest(group, batch, &err), &err);
  return batch->width > 0;
}

/* relative(relation, partition, slot, label) -> step */
static int new_relative(lua_State *L) {
  static const char *const relations[] = {"rank", "previous", "running", NULL};
  lm_relative *relative = lm_push_step(L, sizeof *relative, lm_relative_run);
  relative->relation = (lm_relation)luaL_checkoption(L, 1, NULL, relations);
  relative->partition = lm_check_slot(L, 2, &relative->step);
  relative->slot = lm_check_slot(L, 3, &relative->step);
  relative->label = lm_check_text(L, 4, &relative->step);
  return 1;
}

/* ones(slot, truth?) -> step */
static int new_ones(lua_State *L) {
  lm_push_map(L, sizeof(lm_map), LM_BIGINT, lua_toboolean(L, 2) ? lm_truth_cell : lm_one_cell);
  return 1;
}

/* join(slot, separator) -> step */
static int new_join(lua_State *L) {
  lm_list_text *join = lm_push_map(L, sizeof *join, LM_TEXT, lm_list_text_cell);
  join->separator = lm_check_text(L, 2, &join->map.step);
  return 1;
}

static int new_pair(lua_State *L, lm_step_run *run) {
  lm_column_pair *pair = lm_push_step(L, sizeof *pair, run);
  pair->first = lm_check_slot(L, 1, &pair->step);
  pair->second = lm_check_slot(L, 2, &pair->step);
  pair->label = lm_check_text(L, 3, &pair->step);
  return 1;
}

/* average(sum, count, label) -> step */
static int new_average(lua_State *L) {
  return new_pair(L, lm_average_run);
}

/* one_spelling(first, second, label) -> step */
static int new_one_spelling(lua_State *L) {
  return new_pair(L, lm_one_spelling_run);
}

int luaopen_lm_core_derive(lua_State *L) {
  static const luaL_Reg functions[] = {{"group", new_group},
                                       {"rest", rest},
                                       {"relative", new_relative},
                                       {"ones", new_ones},
                                       {"join", new_join},
                                       {"average", new_average},
                                       {"one_spelling", new_one_spelling},
                                       {NULL, NULL}};
  luaL_newlib(L, functions);
  return 1;
}
