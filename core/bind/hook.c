/* lm.core.hook: the steps of the built-in hooks. */
#include "bind/cell.h"

#include "hook/kernel.h"
#include "hook/rows.h"

/* Pushes the step for the slot given as argument 1. */
static lm_kernel *push_kernel(lua_State *L, lm_kernel_cell *apply) {
  lm_kernel *kernel = lm_push_map(L, sizeof *kernel, LM_TEXT, lm_kernel_convert);
  kernel->apply = apply;
  return kernel;
}

/* rewrite(slot, name) -> step */
static int new_rewrite(lua_State *L) {
  static const char *const names[] = {"trim",           "collapse_spaces", "upper",
                                      "lower",          "title_case",      "fold_case",
                                      "remove_accents", "strip_invisible", "repair_mojibake",
                                      "strip_zeros",    "parse_email",     NULL};
  static lm_rewrite *const rewrites[] = {lm_trim_text,      lm_collapse_spaces, lm_upper,
                                         lm_lower,          lm_title_case,      lm_fold_case,
                                         lm_remove_accents, lm_strip_invisible, lm_repair_mojibake,
                                         lm_strip_zeros,    lm_parse_email};
  lm_rewrite *rewrite = rewrites[luaL_checkoption(L, 2, NULL, names)];
  push_kernel(L, NULL)->rewrite = rewrite;
  return 1;
}

/* pad_zeros(slot, length) -> step */
static int new_pad_zeros(lua_State *L) {
  size_t length = lm_check_size(L, 2);
  push_kernel(L, lm_pad_zeros)->length = length;
  return 1;
}

/* truncate(slot, length) -> step */
static int new_truncate(lua_State *L) {
  size_t length = lm_check_size(L, 2);
  push_kernel(L, lm_truncate)->length = length;
  return 1;
}

/* mask(slot, keep_first, keep_last, with) -> step */
static int new_mask(lua_State *L) {
  lua_settop(L, 4);
  lm_kernel *kernel = push_kernel(L, lm_mask);
  kernel->keep_first = lm_check_size(L, 2);
  kernel->keep_last = lm_check_size(L, 3);
  kernel->with = lm_check_text(L, 4, &kernel->map.step);
  luaL_argcheck(L, kernel->with.size <= 4, 4, "not one character");
  return 1;
}

static lm_cell check_value(lua_State *L, int index, lm_map *map, lm_type type) {
  lm_cell cell;
  const char *reason = lm_to_typed_cell(L, index, &map->step.shared.arena, NULL, type, &cell);
  luaL_argcheck(L, !reason, index, reason);
  return cell;
}

/* Reads the keys at argument 2, and their values at argument 3. */
static void check_dictionary(lua_State *L, lm_map *map, lm_type type, lm_dictionary *dictionary) {
  size_t count;
  const lm_cell *keys = lm_check_texts(L, 2, &map->step, &count);
  luaL_checktype(L, 3, LUA_TTABLE);
  lm_check_memory(L, lm_dictionary_start(dictionary, &map->step.shared.arena, count) ? map : NULL);
  for (size_t i = 0; i < count; i++, lua_pop(L, 1)) {
    lua_rawgeti(L, 3, (lua_Integer)i + 1);
    lm_dictionary_put(dictionary, keys[i], check_value(L, lua_gettop(L), map, type));
  }
}

/* decode_html(slot, names, codes) -> step */
static int new_decode_html(lua_State *L) {
  lua_settop(L, 3);
  lm_kernel *kernel = push_kernel(L, lm_decode_html);
  check_dictionary(L, &kernel->map, LM_BIGINT, &kernel->dictionary);
  return 1;
}

/* translate(slot, keys, values, options) -> step */
static int new_translate(lua_State *L) {
  luaL_checktype(L, 4, LUA_TTABLE);
  lm_type type = lm_check_type(L, lm_field(L, 4, "type"));
  int reason = lm_field(L, 4, "reason"), fallback = lm_field(L, 4, "fallback");
  lm_translation *self = lm_push_map(L, sizeof *self, type, lm_translate_cell);
  self->map.step.run = lm_translate_run;
  check_dictionary(L, &self->map, type, &self->dictionary);
  self->loose = lm_flag(L, 4, "loose");
  self->reason = lua_isnil(L, reason) ? NULL : lm_check_text(L, reason, &self->map.step).text;
  self->has_fallback = !lua_isnil(L, fallback);
  self->fallback = check_value(L, fallback, &self->map, type);
  return 1;
}

/* (slots) -> step */
static lm_step *push_on_slots(lua_State *L, lm_step_run *run) {
  lua_settop(L, 1);
  lm_on_slots *self = lm_push_step(L, sizeof *self, run);
  self->slots = lm_check_slots(L, 1, &self->step);
  luaL_argcheck(L, self->slots.count, 1, "no slots");
  return &self->step;
}

static int new_coalesce(lua_State *L) {
  push_on_slots(L, lm_coalesce_run);
  return 1;
}

static int new_require(lua_State *L) {
  push_on_slots(L, lm_require_run);
  return 1;
}

static int new_keep(lua_State *L) {
  lm_step_counters(L, push_on_slots(L, lm_keep_run), 1);
  return 1;
}

/* split(slot, separator, trim, parts?) -> step */
static int new_split(lua_State *L) {
  lua_settop(L, 4);
  bool into_rows = lua_isnil(L, 4);
  lm_split *split =
      lm_push_step(L, sizeof *split, into_rows ? lm_split_rows_run : lm_split_columns_run);
  split->from = lm_check_slot(L, 1, &split->step);
  split->separator = lm_check_text(L, 2, &split->step);
  luaL_argcheck(L, split->separator.size, 2, "is empty");
  split->trim = lua_toboolean(L, 3);
  split->parts = into_rows ? 1 : lm_check_size(L, 4);
  lm_step_counters(L, &split->step, 1);
  return 1;
}

int luaopen_lm_core_hook(lua_State *L) {
  static const luaL_Reg functions[] = {{"rewrite", new_rewrite},
                                       {"pad_zeros", new_pad_zeros},
                                       {"truncate", new_truncate},
                                       {"mask", new_mask},
                                       {"decode_html", new_decode_html},
                                       {"translate", new_translate},
                                       {"coalesce", new_coalesce},
                                       {"require", new_require},
                                       {"keep", new_keep},
                                       {"split", new_split},
                                       {NULL, NULL}};
  luaL_newlib(L, functions);
  return 1;
}
