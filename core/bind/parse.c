/* lm.core.parse: the steps that read dates and numbers from text. */
#include "bind/bind.h"

#include "parse/steps.h"

/* check_format(format) -> has_time | nil, mistake */
static int check_format(lua_State *L) {
  lm_cell text;
  text.text = luaL_checklstring(L, 1, &text.size);
  lm_date_format format;
  const char *mistake = lm_date_format_compile(text, &format);
  if (!mistake) {
    lua_pushboolean(L, lm_date_format_has_time(&format));
    return 1;
  }
  luaL_pushfail(L);
  lua_pushstring(L, mistake);
  return 2;
}

/* Adds a reading by the list of formats at `index`, and returns it. */
static lm_date_reading *add_reading(lua_State *L, lm_parse_dates *parse, int index, int pivot) {
  luaL_argcheck(L, parse->count < LM_MAX_READINGS, 2, "too many readings");
  lm_date_reading *reading = &parse->readings[parse->count++];
  const lm_cell *texts = lm_check_texts(L, index, &parse->map.step, &reading->count);
  lm_date_format *formats = lm_step_alloc(L, &parse->map.step, reading->count, sizeof *formats);
  for (size_t i = 0; i < reading->count; i++) {
    const char *mistake = lm_date_format_compile(texts[i], &formats[i]);
    luaL_argcheck(L, !mistake, 2, mistake);
  }
  reading->formats = formats;
  reading->pivot = pivot;
  reading->mismatch = "is not a date";
  return reading;
}

/* dates(slot, formats, type, { zone, pivot, drop_nanoseconds, mismatch }) -> step */
static int new_dates(lua_State *L) {
  lm_parse_dates *parse = lm_push_map(L, sizeof *parse, lm_check_type(L, 3), NULL);
  int step = lua_gettop(L);
  parse->map.step.run = lm_parse_dates_run;
  int pivot = (int)luaL_checkinteger(L, lm_field(L, 4, "pivot"));
  lm_date_reading *reading = add_reading(L, parse, 2, pivot);
  reading->zone = lm_check_zone(L, lm_field(L, 4, "zone"));
  reading->drop_nanoseconds = lm_flag(L, 4, "drop_nanoseconds");
  reading->mismatch = lm_check_text(L, lm_field(L, 4, "mismatch"), &parse->map.step).text;
  lua_settop(L, step);
  return 1;
}

/* judge_dates(slot, readings, pivot) -> step */
static int new_judge_dates(lua_State *L) {
  luaL_checktype(L, 2, LUA_TTABLE);
  int pivot = (int)luaL_checkinteger(L, 3);
  lm_parse_dates *judge = lm_push_map(L, sizeof *judge, LM_BIGINT, NULL);
  int step = lua_gettop(L);
  judge->map.step.run = lm_judge_dates_run;
  for (lua_Integer i = 1; lua_rawgeti(L, 2, i) != LUA_TNIL; i++)
    add_reading(L, judge, lua_gettop(L), pivot)->drop_nanoseconds = true;
  lua_settop(L, step);
  return 1;
}

static lm_stored_numbers check_stored(lua_State *L, int index) {
  static const char *const words[] = {"none", "some", "unsure", NULL};
  return (lm_stored_numbers)luaL_checkoption(L, index, NULL, words);
}

/* numbers(slot, separator, whole, mismatch, stored) -> step */
static int new_numbers(lua_State *L) {
  bool whole = lua_toboolean(L, 3);
  lm_parse_numbers *parse =
      lm_push_map(L, sizeof *parse, whole ? LM_BIGINT : LM_NUMERIC, lm_parse_number_cell);
  parse->separator = *luaL_checkstring(L, 2);
  parse->whole = whole;
  parse->stored = check_stored(L, 5);
  parse->mismatch = lm_check_text(L, 4, &parse->map.step).text;
  return 1;
}

/* judge_numbers(slot, whole, stored) -> step */
static int new_judge_numbers(lua_State *L) {
  bool whole = lua_toboolean(L, 2);
  lm_parse_numbers *judge = lm_push_map(L, sizeof *judge, LM_BIGINT, lm_judge_number_cell);
  judge->whole = whole;
  judge->stored = check_stored(L, 3);
  return 1;
}

static void set_integer(lua_State *L, const char *name, size_t value) {
  lua_pushinteger(L, (lua_Integer)value);
  lua_setfield(L, -2, name);
}

/* tally(batch, slot) -> { { verdict, row, count }, ... } */
static int tally(lua_State *L) {
  const lm_batch *batch = lm_check_batch(L, 1);
  const lm_cell *verdicts = batch->columns[lm_check_batch_slot(L, 2, batch)].cells;
  size_t counts[LM_VERDICTS] = {0}, first_rows[LM_VERDICTS], kinds = 0;
  for (size_t row = 0; row < batch->rows; row++)
    if (verdicts[row].size && !counts[(size_t)verdicts[row].number % LM_VERDICTS]++)
      first_rows[kinds++] = row;
  lua_createtable(L, (int)kinds, 0);
  for (size_t i = 0; i < kinds; i++) {
    size_t verdict = (size_t)verdicts[first_rows[i]].number % LM_VERDICTS;
    lua_createtable(L, 0, 3);
    set_integer(L, "verdict", verdict);
    set_integer(L, "row", first_rows[i] + 1);
    set_integer(L, "count", counts[verdict]);
    lua_rawseti(L, -2, (lua_Integer)i + 1);
  }
  return 1;
}

int luaopen_lm_core_parse(lua_State *L) {
  static const luaL_Reg functions[] = {{"check_format", check_format},
                                       {"dates", new_dates},
                                       {"judge_dates", new_judge_dates},
                                       {"numbers", new_numbers},
                                       {"judge_numbers", new_judge_numbers},
                                       {"tally", tally},
                                       {NULL, NULL}};
  luaL_newlib(L, functions);
  return 1;
}
