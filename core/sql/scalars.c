#include "sql/scalars.h"

#include "read/floats.h"
#include "sql/julian.h"
#include "sql/strings.h"
#include "sql/value.h"
#include "value/calendar.h"
#include "value/text.h"
#include "value/units.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

enum { MOST_ARGUMENTS = 3 };

static const char too_large[] = "is too large for a bigint";

#define SCALAR(name)                                                                               \
  static const char *name(__attribute__((unused)) lm_arena *arena, const lm_cell *arguments,       \
                          lm_cell *out)

SCALAR(read_decimal) {
  if ((*out = lm_plain_number(arguments[0])).size && out->size <= LM_MAX_DIGITS)
    return NULL;
  lm_decimal_room room;
  const char *reason = lm_sql_read_decimal(arguments[0], &room, out);
  return reason || (out->text = lm_arena_copy(arena, out->text, out->size)) ? reason
                                                                            : lm_out_of_memory;
}

SCALAR(sign) {
  lm_cell number = arguments[0];
  *out = lm_number(1 - 2 * (number.text[0] == '-') - (number.size == 1 && number.text[0] == '0'));
  return NULL;
}

SCALAR(add_whole) {
  *out = lm_number(0);
  bool over = __builtin_add_overflow(arguments[0].number, arguments[1].number, &out->number);
  return over ? too_large : NULL;
}

SCALAR(subtract_whole) {
  *out = lm_number(0);
  bool over = __builtin_sub_overflow(arguments[0].number, arguments[1].number, &out->number);
  return over ? too_large : NULL;
}

SCALAR(multiply_whole) {
  *out = lm_number(0);
  bool over = __builtin_mul_overflow(arguments[0].number, arguments[1].number, &out->number);
  return over ? too_large : NULL;
}

SCALAR(divide_whole) {
  int64_t a = arguments[0].number, b = arguments[1].number;
  if (a == INT64_MIN && b == -1)
    return too_large;
  *out = b ? lm_number(a / b) : LM_NULL;
  return NULL;
}

SCALAR(whole_remainder) {
  int64_t a = arguments[0].number, b = arguments[1].number;
  *out = b ? lm_number(b == -1 ? 0 : a % b) : LM_NULL;
  return NULL;
}

SCALAR(whole_magnitude) {
  int64_t number = arguments[0].number;
  if (number == INT64_MIN)
    return too_large;
  *out = lm_number(number < 0 ? -number : number);
  return NULL;
}

/* The first tiles have one row more than the others. */
SCALAR(tile) {
  int64_t row = arguments[0].number - 1, rows = arguments[1].number, tiles = arguments[2].number;
  int64_t size = rows / tiles, larger = rows % tiles;
  *out = lm_number(1 + (row < larger * (size + 1) ? row / (size + 1) : (row - larger) / size));
  return NULL;
}

/* SQLite computes it in floats. */
SCALAR(fraction) {
  int64_t part = arguments[0].number - arguments[2].number,
          whole = arguments[1].number - arguments[2].number;
  char *to = lm_reserve(arena, LM_FLOAT_PRINT);
  if (!to)
    return lm_out_of_memory;
  lm_cell spelled =
      lm_text_until(to, lm_print_float(to, whole ? (double)part / (double)whole : 0, 0));
  lm_commit(arena, to + spelled.size);
  return read_decimal(arena, &spelled, out);
}

SCALAR(julian_day) {
  *out = lm_number(lm_julian_units(arguments[0].number));
  return NULL;
}

SCALAR(unix_seconds) {
  *out = lm_number(lm_floor_divide(arguments[0].number, LM_SECOND));
  return NULL;
}

/* As datetime() does, it drops the fraction of a second. */
SCALAR(seconds_later) {
  int64_t time, seconds = lm_floor_divide(arguments[0].number, LM_SECOND) + arguments[1].number;
  if (__builtin_mul_overflow(seconds, LM_SECOND, &time) || !lm_time_in_range(time))
    return "is not in the years 1 to 9999";
  *out = lm_number(time);
  return NULL;
}

SCALAR(scramble) {
  lm_cell bytes = arguments[0];
  *out = lm_number(
      (int64_t)XXH3_64bits_withSeed(bytes.text, bytes.size, (uint64_t)arguments[1].number));
  return NULL;
}

SCALAR(as_text) {
  *out = arguments[0];
  return NULL;
}

const lm_scalar_function lm_scalar_functions[] = {
    {"decimal", 1, LM_NUMERIC, read_decimal},
    {"sign", 1, LM_BIGINT, sign},
    {"whole +", 2, LM_BIGINT, add_whole},
    {"whole -", 2, LM_BIGINT, subtract_whole},
    {"whole *", 2, LM_BIGINT, multiply_whole},
    {"whole /", 2, LM_BIGINT, divide_whole},
    {"whole %", 2, LM_BIGINT, whole_remainder},
    {"whole abs", 1, LM_BIGINT, whole_magnitude},
    {"fraction", 3, LM_NUMERIC, fraction},
    {"tile", 3, LM_BIGINT, tile},
    {"julianday", 1, LM_UNSPELLED(LM_JULIAN_PLACES), julian_day},
    {"unixepoch", 1, LM_BIGINT, unix_seconds},
    {"seconds later", 2, LM_TIME, seconds_later},
    {"text", 1, LM_TEXT, as_text},
    {"joined", 2, LM_TEXT, lm_sql_joined},
    {"||", 2, LM_TEXT, lm_sql_concat},
    {"length", 1, LM_BIGINT, lm_sql_length},
    {"instr", 2, LM_BIGINT, lm_sql_instr},
    {"substr", 3, LM_TEXT, lm_sql_substr},
    {"replace", 3, LM_TEXT, lm_sql_replace},
    {"ltrim", 2, LM_TEXT, lm_sql_ltrim},
    {"rtrim", 2, LM_TEXT, lm_sql_rtrim},
    {"trim", 2, LM_TEXT, lm_sql_trim},
    {"nocase", 1, LM_TEXT, lm_sql_nocase},
    {"upper", 1, LM_TEXT, lm_sql_upper},
    {"lower", 1, LM_TEXT, lm_sql_lower},
    {"hex", 1, LM_TEXT, lm_sql_hex},
    {"unicode", 1, LM_BIGINT, lm_sql_unicode},
    {"GLOB", 2, LM_BOOLEAN, lm_sql_glob},
    {"LIKE", 2, LM_BOOLEAN, lm_sql_like},
    {"LIKE ESCAPE", 3, LM_BOOLEAN, lm_sql_like_escaped},
    {"scramble", 2, LM_BIGINT, scramble},
    {0}};

lm_status lm_sql_check_result(const char *reason, lm_error *err) {
  if (reason == lm_out_of_memory)
    return lm_no_memory(err);
  return reason ? lm_fail(err, LM_EINPUT, "sql: a result %s", reason) : LM_OK;
}

static const char *settle_empty(lm_emptiness emptiness, lm_cell *cell) {
  static const char mark[1 + LM_SLACK] = {(char)LM_EMPTY_MARK};
  *cell = emptiness == LM_EMPTY_IS_MARKED ? lm_text(mark, 1) : LM_NULL;
  return emptiness == LM_EMPTY_FAILS ? "is empty text" : NULL;
}

lm_status lm_scalar_run(lm_step *step, lm_batch *batch, lm_error *err) {
  const lm_scalar *self = (const lm_scalar *)step;
  lm_scalar_cell *apply = self->function->apply;
  const lm_cell *columns[MOST_ARGUMENTS];
  for (size_t i = 0; i < MOST_ARGUMENTS; i++)
    columns[i] = batch->columns[self->slots.at[lm_min(i, self->slots.count - 1)]].cells;
  lm_cell *cells = lm_batch_add(batch, self->function->type);
  const char *reason = cells ? NULL : lm_out_of_memory;
  size_t bytes = 0, allowed = LM_MOST_ADDED_BYTES;
  for (size_t row = 0, rows = batch->rows; row < rows && !reason; row++) {
    lm_cell a = columns[0][row], b = columns[1][row], c = columns[2][row], *out = &cells[row];
    *out = LM_NULL;
    if (!a.size || !b.size || !c.size)
      continue;
    reason = apply(lm_batch_arena(batch),
                   (lm_cell[]){lm_unmarked(a), lm_unmarked(b), lm_unmarked(c)}, out);
    if (!out->size && out->text && !reason)
      reason = settle_empty(self->emptiness, out);
    if ((bytes += out->size) > (allowed += a.size))
      reason = "is too long for its batch";
  }
  return lm_sql_check_result(reason, err);
}
