#include "table/filter.h"

#include "table/coding.h"
#include "value/figures.h"
#include "value/list.h"
#include "value/order.h"

#include <math.h>

static inline bool value_meets(const lm_condition *condition, lm_type type, lm_cell cell) {
  lm_cell value = condition->value;
  if (!cell.size)
    return false;
  if (condition->accepted == LM_EQUAL)
    return lm_same(type, cell, value);
  if (condition->accepted == LM_CONTAINS)
    return memmem(cell.text, cell.size, value.text, value.size) != NULL;
  int order = lm_compare(type, cell, value);
  return condition->accepted & (order < 0 ? LM_BELOW : order > 0 ? LM_ABOVE : LM_EQUAL);
}

static inline bool meets(const lm_condition *condition, lm_type type, lm_cell cell) {
  if (type < LM_LIST)
    return value_meets(condition, type, cell);
  for (lm_cell item; lm_list_next(&cell, lm_item_type(type), &item);)
    if (value_meets(condition, lm_item_type(type), item))
      return true;
  return false;
}

/* `rough` is that of the condition's value. Only a figure that is near it is spelled. */
static inline bool figure_meets(const lm_condition *condition, double rough, lm_cell cell) {
  double gap = lm_figures_roughly(lm_figures_in(cell)) - rough;
  if (fabs(gap) > fabs(rough) * LM_ROUGHNESS)
    return (cell.size != 0) & condition->accepted >> 2 * (gap > 0);
  lm_decimal_room room;
  return cell.size && !lm_scaled_spell(lm_decimal_arena(&room), *lm_figures_in(cell), &cell) &&
         value_meets(condition, LM_NUMERIC, cell);
}

/* The numbers from `first` to `more` above it, which either all meet a condition or all fail it. */
typedef struct {
  uint64_t first, more;
  bool is_met;
} stretch;

static stretch stretch_of(unsigned accepted, int64_t value) {
  bool is_met = accepted & LM_EQUAL;
  uint64_t first = (uint64_t)((bool)(accepted & LM_BELOW) == is_met ? INT64_MIN : value);
  uint64_t last = (uint64_t)((bool)(accepted & LM_ABOVE) == is_met ? INT64_MAX : value);
  return (stretch){first, last - first, is_met};
}

#define SIFT(verdict)                                                                              \
  for (size_t at = 0; at < count; at++) {                                                          \
    uint32_t row = rows[at];                                                                       \
    lm_cell cell = column.cells[row];                                                              \
    rows[kept] = row;                                                                              \
    kept += (bool)(verdict) == wanted;                                                             \
  }

/* Leaves those of `count` rows that meet a condition, or with `wanted` false those that do not.
 * Verdicts come at random, so the common ones are reached without a branch. */
static size_t sift(lm_condition condition, const lm_batch *batch, bool wanted, uint32_t *rows,
                   size_t count) {
  lm_column column = batch->columns[condition.slot];
  lm_cell value = condition.value;
  unsigned accepted = condition.accepted;
  bool asks_equality = accepted == LM_EQUAL || accepted == (LM_BELOW | LM_ABOVE);
  size_t kept = 0;
  if (!value.size) {
    SIFT((accepted == LM_EQUAL) == !cell.size)
  } else if (column.type == LM_FIGURES) {
    double rough = lm_decimal_roughly(value);
    SIFT(figure_meets(&condition, rough, cell))
  } else if (lm_is_fixed(column.type)) {
    value = lm_is_unspelled(column.type) ? lm_units_cell(value, lm_scale_of(column.type)) : value;
    stretch among = stretch_of(accepted, value.number);
    SIFT((cell.size != 0) & (((uint64_t)cell.number - among.first <= among.more) == among.is_met))
  } else if (column.type < LM_LIST && asks_equality && value.size <= sizeof(lm_vector)) {
    lm_vector sought = lm_load_vector(value.text);
    uint32_t past = ~lm_vector_mask(value.size);
    SIFT((cell.size != 0) & (((cell.size == value.size) &
                              ((lm_vector_bits(lm_load_vector(lm_readable(cell)) == sought) |
                                past) == UINT32_MAX)) == (accepted == LM_EQUAL)))
  } else if (column.type < LM_LIST && accepted == LM_EQUAL) {
    SIFT(lm_same_text(lm_text(lm_readable(cell), cell.size), value))
  } else if (column.type < LM_LIST && accepted != LM_CONTAINS) {
    uint64_t bound = lm_rough_order(column.type, value), own;
    SIFT((own = lm_rough_order(column.type, cell)) != bound
             ? (cell.size != 0) & accepted >> 2 * (own > bound)
             : meets(&condition, column.type, cell))
  } else {
    SIFT(meets(&condition, column.type, cell))
  }
  return kept;
}

/* Leaves those that meet any of some alternatives, and moves *next past these. */
static size_t sift_any(const lm_condition **next, const lm_batch *batch, uint32_t *rows,
                       size_t count, uint32_t *failing) {
  size_t failed = count, kept = 0;
  memcpy(failing, rows, count * sizeof *rows);
  do
    failed = sift(**next, batch, false, failing, failed);
  while ((*next)++->or_next);
  failing[failed] = LM_NO_ROW;
  for (size_t at = 0; at < count; at++) {
    rows[kept] = rows[at];
    kept += rows[at] != failing[at - kept];
  }
  return kept;
}

static lm_status mark(lm_batch *batch, const uint32_t *rows, size_t count, lm_error *err) {
  lm_cell *cells = lm_batch_add(batch, LM_BOOLEAN);
  if (!cells)
    return lm_no_memory(err);
  memset(cells, 0, batch->rows * sizeof *cells);
  for (size_t at = 0; at < count; at++)
    cells[rows[at]] = lm_number(true);
  return LM_OK;
}

/* Spells the columns whose units cannot tell if they meet a condition. */
static lm_status spell_for(const lm_filter *filter, lm_batch *batch, lm_error *err) {
  for (const lm_condition *one = filter->conditions; one < filter->conditions + filter->count;
       one++) {
    lm_type type = batch->columns[one->slot].type;
    if (one->accepted == LM_CONTAINS || (lm_is_unspelled(type) && one->value.size &&
                                         !lm_units_cell(one->value, lm_scale_of(type)).size))
      LM_TRY(lm_batch_spell(batch, lm_slot_bit(one->slot), err));
  }
  return LM_OK;
}

lm_status lm_filter_run(lm_step *step, lm_batch *batch, lm_error *err) {
  const lm_filter *filter = (const lm_filter *)step;
  LM_TRY(spell_for(filter, batch, err));
  size_t count = batch->rows;
  uint32_t *rows = lm_alloc(lm_batch_arena(batch), 2 * count + 1, sizeof *rows);
  if (!rows)
    return lm_no_memory(err);
  for (uint32_t row = 0; row < count; row++)
    rows[row] = row;
  for (const lm_condition *next = filter->conditions; next < filter->conditions + filter->count;)
    count = next->or_next ? sift_any(&next, batch, rows, count, rows + batch->rows)
                          : sift(*next++, batch, true, rows, count);
  if (filter->marks)
    return mark(batch, rows, count, err);
  lm_step_count(step, 0, batch->rows - count);
  return count == batch->rows ? LM_OK : lm_batch_take(batch, rows, count, err);
}

lm_status lm_thin_run(lm_step *step, lm_batch *batch, lm_error *err) {
  lm_coding coding;
  return lm_coding_find(batch, step->named, &coding)
             ? lm_batch_take(batch, coding.firsts, coding.count, err)
             : LM_OK;
}
