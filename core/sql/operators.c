#include "sql/operators.h"

#include "table/pair.h"
#include "value/calendar.h"
#include "value/text.h"

#include <sqlite3.h>

/* A colon is the digit for ten. These are those of HH:MM:SS. */
#define COLONS (UINT64_C(10) << 16 | UINT64_C(10) << 40)

/* Returns the type of the results, or LM_NUMERIC if each is yet to be worked out. */
static lm_type operate_on_all(const lm_arithmetic *self, lm_batch *batch, lm_cell *cells) {
  lm_column left = batch->columns[self->left], right = batch->columns[self->right];
  lm_arena *arena = lm_batch_arena(batch);
  size_t rows = batch->rows;
  lm_units a, b;
  if (!lm_units_read(arena, left.type, left.cells, rows, &a) ||
      !lm_units_read(arena, right.type, right.cells, rows, &b))
    return LM_NUMERIC;
  int scale = self->rounds ? lm_units_divide(a, b, rows, self->places, self->rounding, cells)
                           : self->operate_on_all(a, b, rows, cells);
  if (scale < 0 && self->operate_on_all == lm_units_divide_exactly)
    return lm_figures_divide(arena, a, b, rows, cells) ? LM_FIGURES : LM_NUMERIC;
  return scale < 0 ? LM_NUMERIC : LM_UNSPELLED(scale);
}

/* Reads both columns as figures. */
static bool pair_figures(lm_batch *batch, size_t first, size_t second, lm_column pair[2]) {
  for (size_t i = 0; i < 2; i++) {
    lm_column own = batch->columns[i ? second : first];
    pair[i] = (lm_column){LM_FIGURES,
                          lm_figures_read(lm_batch_arena(batch), own.type, own.cells, batch->rows)};
  }
  return pair[0].cells && pair[1].cells;
}

static bool operate_on_figures(const lm_arithmetic *self, lm_batch *batch, lm_cell *cells) {
  lm_column pair[2];
  lm_scaled *results = lm_alloc(lm_batch_arena(batch), batch->rows, sizeof *results);
  bool fits = results && pair_figures(batch, self->left, self->right, pair);
  for (size_t row = 0; fits && row < batch->rows; row++) {
    lm_cell left = pair[0].cells[row], right = pair[1].cells[row];
    results[row] = *lm_figures_in(left);
    fits = self->rounds ? lm_scaled_round(&results[row], self->places, self->rounding)
                        : self->operate_on_figures(&results[row], *lm_figures_in(right));
    cells[row] = lm_figures_cell(&results[row], (left.size != 0) & (right.size != 0));
  }
  return fits;
}

static bool is_all_ones(lm_column column, size_t rows) {
  return column.type == LM_NUMERIC && lm_is_constant(column.cells, rows) &&
         column.cells->size == 1 && column.cells->text[0] == '1';
}

static const char *operate_on_each(const lm_arithmetic *self, lm_batch *batch, lm_cell *cells) {
  const lm_cell *left = batch->columns[self->left].cells,
                *right = batch->columns[self->right].cells;
  const char *reason = NULL;
  for (size_t row = 0; row < batch->rows && !reason; row++) {
    cells[row] = LM_NULL;
    if (left[row].size && right[row].size)
      reason = self->operate(lm_batch_arena(batch), left[row], right[row], &cells[row]);
    if (self->rounds && cells[row].size && !reason)
      reason = lm_decimal_round(lm_batch_arena(batch), cells[row], self->places, self->rounding,
                                &cells[row]);
  }
  return reason;
}

lm_status lm_arithmetic_run(lm_step *step, lm_batch *batch, lm_error *err) {
  const lm_arithmetic *self = (const lm_arithmetic *)step;
  lm_cell *cells = lm_alloc(lm_batch_arena(batch), batch->rows, sizeof *cells);
  if (!cells)
    return lm_no_memory(err);
  bool takes_figures = self->rounds ? is_all_ones(batch->columns[self->right], batch->rows)
                                    : self->operate_on_figures != NULL;
  LM_TRY(lm_batch_leave_figures(batch, takes_figures ? 0 : step->named, err));
  lm_type type = operate_on_all(self, batch, cells);
  if (type == LM_NUMERIC && takes_figures && operate_on_figures(self, batch, cells))
    type = LM_FIGURES;
  if (type != LM_NUMERIC)
    return lm_batch_share(batch, (lm_column){type, cells}, err);
  LM_TRY(lm_batch_spell(batch, step->named, err));
  const char *reason = operate_on_each(self, batch, cells);
  if (reason == lm_out_of_memory)
    return lm_no_memory(err);
  return reason ? lm_fail(err, LM_EINPUT, "sql: a result %s", reason)
                : lm_batch_share(batch, (lm_column){LM_NUMERIC, cells}, err);
}

const char *lm_left_size(lm_arena *arena, lm_cell a, lm_cell b, lm_cell *out) {
  (void)arena, (void)b;
  *out = lm_decimal_abs(a);
  return NULL;
}

int lm_left_sizes(lm_units a, lm_units b, size_t rows, lm_cell *out) {
  (void)b;
  for (size_t row = 0; row < rows; row++) {
    out[row] = lm_units_at(a, row);
    if (__builtin_mul_overflow(out[row].number, out[row].number >> 63 | 1, &out[row].number))
      return -1;
  }
  return a.scale;
}

bool lm_left_figures(lm_scaled *a, lm_scaled b) {
  (void)b;
  a->units = (lm_wide)lm_wide_size_of(a->units);
  return true;
}

lm_status lm_choice_run(lm_step *step, lm_batch *batch, lm_error *err) {
  const lm_choice *self = (const lm_choice *)step;
  lm_column pair[2];
  lm_slot_set given = lm_slot_bit(self->slots[0]) | lm_slot_bit(self->slots[1]);
  LM_TRY(lm_batch_spell(batch, self->type == LM_NUMERIC ? 0 : given, err));
  bool has_figures = batch->columns[self->slots[0]].type == LM_FIGURES ||
                     batch->columns[self->slots[1]].type == LM_FIGURES;
  if (!has_figures || !pair_figures(batch, self->slots[0], self->slots[1], pair)) {
    LM_TRY(lm_batch_leave_figures(batch, given, err));
    LM_TRY(lm_batch_pair(batch, self->slots[0], self->slots[1], pair, err));
  }
  const lm_cell *tests = batch->columns[self->test].cells;
  const lm_cell *choices[] = {pair[0].cells, pair[1].cells};
  lm_cell *cells = lm_batch_add(batch, pair[0].type >= LM_FIGURES ? pair[0].type : self->type);
  if (!cells)
    return lm_no_memory(err);
  for (size_t row = 0, rows = batch->rows; row < rows; row++)
    cells[row] = choices[!tests[row].size][row];
  return LM_OK;
}

const char *lm_time_of_day_cell(const lm_map *map, lm_arena *arena, lm_type from, lm_cell cell,
                                lm_cell *out) {
  (void)from;
  const lm_time_of_day *self = (const lm_time_of_day *)map;
  int64_t clock = lm_zone_clock(self->zone, cell.number);
  uint32_t seconds = (uint32_t)((uint64_t)(clock - lm_day_of(clock) * LM_DAY) / LM_SECOND);
  char *to = lm_reserve(arena, self->size);
  if (!to)
    return lm_out_of_memory;
  lm_put_digits(
      to,
      lm_spread_digits(seconds / 3600 * 1000000 + seconds / 60 % 60 * 1000 + seconds % 60) | COLONS,
      8);
  lm_commit(arena, to + self->size);
  *out = lm_text(to, self->size);
  return NULL;
}

static bool starts_with(const char *text, lm_cell start) {
  return sqlite3_strnicmp(text, start.text, (int)start.size) == 0;
}

/* Tries only the places where the first and the last byte may be right. */
static bool holds(lm_cell cell, lm_cell part) {
  char first = (char)(part.text[0] | 32), last = (char)(part.text[part.size - 1] | 32);
  for (size_t at = 0, places = cell.size - part.size + 1; at < places; at += sizeof(lm_vector)) {
    lm_vector firsts = lm_load_vector(cell.text + at) | 32;
    lm_vector lasts = lm_load_vector(cell.text + at + part.size - 1) | 32;
    uint32_t found = lm_vector_bits((firsts == first) & (lasts == last));
    for (found &= lm_vector_mask(places - at); found; found &= found - 1)
      if (starts_with(cell.text + at + __builtin_ctz(found), part))
        return true;
  }
  return false;
}

const char *lm_like_cell(const lm_map *map, lm_arena *arena, lm_type from, lm_cell cell,
                         lm_cell *out) {
  (void)arena, (void)from;
  const lm_like *like = (const lm_like *)map;
  cell.size = strnlen(cell.text, cell.size); /* SQLite reads no further. */
  size_t rest = cell.size - like->text.size;
  if (cell.size < like->text.size || (like->at_start && like->at_end && rest))
    *out = lm_number(false);
  else if (like->at_start || like->at_end)
    *out = lm_number(starts_with(cell.text + (like->at_start ? 0 : rest), like->text));
  else
    *out = lm_number(holds(cell, like->text));
  return NULL;
}
