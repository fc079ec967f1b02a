/* lm.core.key: folded keys and row ids. */
#include "bind/cell.h"

#include "key/fold.h"
#include "value/decimal.h"

/* step { parts = { { slot, folding, loose? }, ... }, zone?, id?, source?, nulls? } -> step */
static int new_fold(lua_State *L) {
  static const char *const foldings[] = {"number", "exact", "day", "rising", "falling", NULL};
  luaL_checktype(L, 1, LUA_TTABLE);
  lua_settop(L, 1);
  lm_fold *fold = lm_push_step_spelling(L, sizeof *fold, lm_fold_run, LM_SPELL_NAMED);
  fold->step.is_cellwise = true;
  fold->zone = lm_check_zone(L, lm_field(L, 1, "zone"));
  fold->nulls = lm_flag(L, 1, "nulls");
  fold->id = LM_NO_SLOT;
  if (lm_flag(L, 1, "id")) {
    fold->id = lm_check_slot(L, lm_field(L, 1, "id"), &fold->step);
    fold->source = lm_check_size(L, lm_field(L, 1, "source"));
  }
  int parts = lm_field(L, 1, "parts");
  fold->part_count = (size_t)luaL_len(L, parts);
  fold->parts = lm_step_alloc(L, &fold->step, fold->part_count, sizeof *fold->parts);
  for (size_t i = 0; i < fold->part_count; i++, lua_settop(L, parts)) {
    lua_geti(L, parts, (lua_Integer)i + 1);
    fold->parts[i].slot = lm_check_slot(L, lm_field(L, parts + 1, "slot"), &fold->step);
    fold->parts[i].folding =
        (lm_folding)luaL_checkoption(L, lm_field(L, parts + 1, "folding"), NULL, foldings);
    fold->parts[i].loose = lm_check_looseness(L, lm_field(L, parts + 1, "loose"));
  }
  lua_settop(L, 2);
  return 1;
}

/* number_rows(first) -> step */
static int new_number_rows(lua_State *L) {
  lm_number_rows *number =
      lm_push_step_spelling(L, sizeof *number, lm_number_rows_run, LM_SPELL_NONE);
  number->first = lm_check_size(L, 1);
  lm_step_counters(L, &number->step, 1);
  return 1;
}

/* fold(value) -> string | nil */
static int fold(lua_State *L) {
  lua_settop(L, 1);
  lm_arena *arena = lm_push_scratch(L);
  lm_type type;
  lm_cell cell;
  const char *reason = lm_to_cell(L, 1, arena, &type, &cell);
  if (reason) {
    lm_error err;
    lm_describe(&err, LM_EINPUT, "lm.fold: the key %s", reason);
    lm_raise(L, &err);
  }
  lm_cell number = type == LM_TEXT ? lm_plain_number(cell) : LM_NULL;
  lm_push_printed(L, type, number.size ? number : cell);
  return 1;
}

int luaopen_lm_core_key(lua_State *L) {
  static const luaL_Reg functions[] = {
      {"step", new_fold}, {"number_rows", new_number_rows}, {"fold", fold}, {NULL, NULL}};
  luaL_newlib(L, functions);
  return 1;
}
