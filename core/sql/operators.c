#include "sql/operators.h"

#include "table/shape.h"
#include "value/calendar.h"
#include "value/text.h"

#include <sqlite3.h>

static bool operate_on_all(const lm_arithmetic *self, lm_batch *batch, lm_cell *cells) {
  lm_column left = batch->columns[self->left], right = batch->columns[self->right];
  lm_arena *arena = lm_batch_arena(batch);
  size_t rows = batch->rows;
  lm_units a, b;
  if (!(self->operate_on_all || self->rounds) ||
      !lm_units_read(arena, left.type, left.cells, rows, &a) ||
      !lm_units_read(arena, right.type, right.cells, rows, &b) ||
      !(self->rounds ? lm_units_divide(&a, &b, rows, self->places, self->rounding)
                     : self->operate_on_all(&a, &b, rows)))
    return false;
  bool divides = self->rounds;
  for (size_t row = 0; row < rows; row++) {
    bool has_right = divides ? b.counts[row] != 0 : right.cells[row].size != 0;
    cells[row] = lm_unspelled(a.counts[row], a.scale, (left.cells[row].size != 0) & has_right);
  }
  return true;
}

/* A slot's decimals, spelled; or NULL. */
static const lm_cell *spelled(lm_batch *batch, size_t slot) {
  lm_column column = batch->columns[slot];
  if (column.type != LM_BIGINT)
    return column.cells;
  lm_cell *cells = lm_alloc(lm_batch_arena(batch), batch->rows, sizeof *cells);
  return cells && !lm_units_spell(lm_batch_arena(batch), column.cells, batch->rows, cells) ? cells
                                                                                           : NULL;
}

static const char *operate_on_each(const lm_arithmetic *self, lm_batch *batch, lm_cell *cells) {
  const lm_cell *left = spelled(batch, self->left), *right = spelled(batch, self->right);
  const char *reason = left && right ? NULL : lm_out_of_memory;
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
  lm_cell *cells = lm_batch_add(batch, LM_NUMERIC);
  const char *reason = NULL;
  if (!cells)
    reason = lm_out_of_memory;
  else if (!operate_on_all(self, batch, cells))
    reason = operate_on_each(self, batch, cells);
  else if (self->unspelled)
    batch->columns[batch->width - 1].type = LM_BIGINT;
  else
    reason = lm_units_spell(lm_batch_arena(batch), cells, batch->rows, cells);
  if (reason == lm_out_of_memory)
    return lm_no_memory(err);
  return reason ? lm_fail(err, LM_EINPUT, "sql: a result %s", reason) : LM_OK;
}

const char *lm_left_size(lm_arena *arena, lm_cell a, lm_cell b, lm_cell *out) {
  (void)arena, (void)b;
  *out = lm_decimal_abs(a);
  return NULL;
}

bool lm_left_sizes(lm_units *a, lm_units *b, size_t rows) {
  (void)b;
  bool overflows = false;
  for (int64_t *count = a->counts, *end = count + rows; count < end; count++)
    overflows |= __builtin_mul_overflow(*count, *count >> 63 | 1, count);
  return !overflows;
}

lm_status lm_choice_run(lm_step *step, lm_batch *batch, lm_error *err) {
  const lm_choice *self = (const lm_choice *)step;
  const lm_cell *tests = batch->columns[self->test].cells;
  const lm_cell *choices[] = {batch->columns[self->slots[0]].cells,
                              batch->columns[self->slots[1]].cells};
  lm_cell *cells = lm_batch_add(batch, self->type);
  if (!cells)
    return lm_no_memory(err);
  for (size_t row = 0, rows = batch->rows; row < rows; row++)
    cells[row] = choices[!tests[row].size][row];
  return LM_OK;
}

const char *lm_hour_cell(const lm_map *map, lm_arena *arena, lm_type from, lm_cell cell,
                         lm_cell *out) {
  (void)arena, (void)from;
  static const char hours[48 + LM_SLACK] = "000102030405060708091011121314151617181920212223";
  int64_t clock = lm_zone_clock(((const lm_cast *)map)->zone, cell.number);
  *out = lm_text(hours + (clock - lm_floor_divide(clock, LM_DAY) * LM_DAY) / (3600 * LM_SECOND) * 2,
                 2);
  return lm_time_in_range(clock) ? NULL : "is out of range";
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
