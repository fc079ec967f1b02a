/* lm.core.fuse: the steps that make and read fused rows. */
#include "bind/bind.h"

#include "fuse/fuse.h"
#include "fuse/review.h"
#include "fuse/spell.h"

static void check_column(lua_State *L, int at, lm_step *step, lm_fused_column *column) {
  column->name = lm_check_text(L, lm_field(L, at, "name"), step);
  column->is_key = lm_flag(L, at, "is_key");
  column->one_spelling = lm_flag(L, at, "one_spelling");
  column->by_day = lm_flag(L, at, "by_day");
}

/* step { entity, sources, columns, zone? } -> step */
static int new_fuse(lua_State *L) {
  luaL_checktype(L, 1, LUA_TTABLE);
  lua_settop(L, 1);
  lm_fuse *fuse = lm_push_step(L, sizeof *fuse, lm_fuse_run);
  fuse->entity = lm_check_text(L, lm_field(L, 1, "entity"), &fuse->step);
  fuse->sources = lm_check_texts(L, lm_field(L, 1, "sources"), &fuse->step, &fuse->source_count);
  fuse->zone = lm_check_zone(L, lm_field(L, 1, "zone"));
  int columns = lm_field(L, 1, "columns");
  fuse->column_count = (size_t)luaL_len(L, columns);
  fuse->columns = lm_step_alloc(L, &fuse->step, fuse->column_count, sizeof *fuse->columns);
  fuse->step.width = LM_FUSE_COLUMNS + fuse->column_count;
  for (size_t i = 0; i < fuse->column_count; i++, lua_settop(L, columns)) {
    lua_geti(L, columns, (lua_Integer)i + 1);
    check_column(L, columns + 1, &fuse->step, &fuse->columns[i]);
  }
  lua_settop(L, 2);
  return 1;
}

/* as_text(slot) -> step */
static int new_as_text(lua_State *L) {
  lm_push_map(L, sizeof(lm_map), LM_TEXT, lm_spell_as_text);
  return 1;
}

/* tally(key, conflicts, names, matches) -> step */
static int new_tally(lua_State *L) {
  lm_tally *tally = lm_push_step(L, sizeof *tally, lm_tally_run);
  tally->key = lm_check_slot(L, 1, &tally->step);
  tally->conflicts = lm_check_slot(L, 2, &tally->step);
  tally->names = lm_check_texts(L, 3, &tally->step, &tally->name_count);
  tally->matches = lm_check_slots(L, 4, &tally->step);
  lm_step_counters(L, &tally->step,
                   LM_TALLY_COLUMNS + tally->name_count + 2 * tally->matches.count);
  return 1;
}

/* parties(conflicts, sources) -> step */
static int new_parties(lua_State *L) {
  lm_parties *parties = lm_push_step(L, sizeof *parties, lm_parties_run);
  parties->conflicts = lm_check_slot(L, 1, &parties->step);
  parties->sources = lm_check_texts(L, 2, &parties->step, &parties->source_count);
  return 1;
}

int luaopen_lm_core_fuse(lua_State *L) {
  static const luaL_Reg functions[] = {{"step", new_fuse},
                                       {"as_text", new_as_text},
                                       {"tally", new_tally},
                                       {"parties", new_parties},
                                       {NULL, NULL}};
  luaL_newlib(L, functions);
  return 1;
}
