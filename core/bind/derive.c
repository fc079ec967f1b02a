/* lm.core.derive: aggregates, and values relative to other rows. */
#include "bind/bind.h"

#include "derive/cells.h"
#include "derive/frame.h"
#include "derive/group.h"

/* The first argument of `group`. It must be the first to name slots. */
static void check_by(lua_State *L, lm_group *group) {
  lm_grouping *grouping = &group->grouping;
  size_t count = grouping->by.count = (size_t)luaL_len(L, 1);
  grouping->by.at = lm_step_alloc(L, &group->step, count, sizeof *grouping->by.at);
  grouping->by_types = lm_step_alloc(L, &group->step, count, sizeof *grouping->by_types);
  for (size_t i = 0; i < count; i++, lua_settop(L, 4)) {
    lua_geti(L, 1, (lua_Integer)i + 1);
    grouping->by.at[i] = lm_check_slot(L, lm_field(L, 5, "slot"), &group->step);
    grouping->by_types[i] = lm_check_type(L, lm_field(L, 5, "type"));
  }
  grouping->by_set = group->step.named;
}

/* group({ { slot, type }, ... }, { { slot, aggregation, label }, ... }, limit?) -> step */
static int new_group(lua_State *L) {
  static const char *const aggregations[] = {"sum", "count", "min",  "max",
                                             "any", "list",  "join", NULL};
  lua_settop(L, 3);
  lm_group *group = lm_push_step_spelling(L, sizeof *group, lm_group_run, LM_SPELL_NONE);
  lm_grouping *grouping = &group->grouping;
  lm_group_open(group);
  grouping->is_sorted = lua_isnil(L, 3);
  group->limit = grouping->is_sorted ? 0 : lm_check_size(L, 3);
  check_by(L, group);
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

/* starts(slots, partitioning) -> step */
static int new_starts(lua_State *L) {
  lm_starts *starts = lm_push_step(L, sizeof *starts, lm_starts_run);
  starts->slots = lm_check_slots(L, 1, &starts->step);
  starts->partitioning = lm_check_size(L, 2);
  starts->lasts = lm_step_alloc(L, &starts->step, starts->slots.count, sizeof *starts->lasts);
  return 1;
}

/* ranks(starts, ranking) -> step */
static int new_ranks(lua_State *L) {
  static const char *const rankings[] = {"row_number", "rank", "dense_rank", NULL};
  lm_ranks *ranks = lm_push_step(L, sizeof *ranks, lm_ranks_run);
  ranks->starts = lm_check_slot(L, 1, &ranks->step);
  ranks->ranking = (lm_ranking)luaL_checkoption(L, 2, NULL, rankings);
  return 1;
}

/* frame { summary, starts, slot, label, from?, to, skipped? } -> step */
static int new_frame(lua_State *L) {
  static const char *const summaries[] = {"sum", "count", "min", "max", "first", "last", NULL};
  static const char *const ends[] = {"peers", "partition", NULL};
  lua_settop(L, 1);
  lm_frame *frame = lm_push_step(L, sizeof *frame, lm_frame_run);
  frame->summary = (lm_summary)luaL_checkoption(L, lm_field(L, 1, "summary"), NULL, summaries);
  frame->starts = lm_check_slot(L, lm_field(L, 1, "starts"), &frame->step);
  frame->slot = lm_check_slot(L, lm_field(L, 1, "slot"), &frame->step);
  frame->label = lm_check_text(L, lm_field(L, 1, "label"), &frame->step);
  int from = lm_field(L, 1, "from"), to = lm_field(L, 1, "to");
  frame->slides = !lua_isnil(L, from);
  frame->from = luaL_optinteger(L, from, 0);
  if (lua_isinteger(L, to))
    frame->to = lua_tointeger(L, to);
  else
    frame->until = (lm_start)(LM_STARTS_PEERS + luaL_checkoption(L, to, NULL, ends));
  int skipped = lm_field(L, 1, "skipped");
  frame->skipped = lua_isnil(L, skipped) ? 0 : lm_check_size(L, skipped);
  luaL_argcheck(L, !frame->slides || (!frame->until && frame->from <= frame->to), 1, "no frame");
  lua_settop(L, 2);
  return 1;
}

/* give_frames(frame, batch) -> boolean */
static int give_frames(lua_State *L) {
  lm_frame *frame = lm_check_step(L, lm_frame_run);
  lm_batch *batch = lm_check_batch(L, 2);
  bool is_ready = lm_frame_is_ready(frame, batch);
  lm_error err;
  if (is_ready)
    lm_check(L, lm_frame_give(frame, batch, &err), &err);
  lua_pushboolean(L, is_ready);
  return 1;
}

/* finish_frames(frame) */
static int finish_frames(lua_State *L) {
  lm_error err;
  lm_check(L, lm_frame_finish(lm_check_step(L, lm_frame_run), &err), &err);
  return 0;
}

/* ones(slot, truth?) -> step */
static int new_ones(lua_State *L) {
  bool truth = lua_toboolean(L, 2);
  lm_ones *ones = lm_push_step_spelling(L, sizeof *ones, lm_ones_run, LM_SPELL_NONE);
  ones->slot = lm_check_slot(L, 1, &ones->step);
  ones->truth = truth;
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
                                       {"starts", new_starts},
                                       {"ranks", new_ranks},
                                       {"frame", new_frame},
                                       {"give_frames", give_frames},
                                       {"finish_frames", finish_frames},
                                       {"ones", new_ones},
                                       {"join", new_join},
                                       {"average", new_average},
                                       {"one_spelling", new_one_spelling},
                                       {NULL, NULL}};
  luaL_newlib(L, functions);
  return 1;
}
