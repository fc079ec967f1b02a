#include "table/filter.h"

#include "value/list.h"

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
  if (!condition->value.size)
    return (condition->accepted == LM_EQUAL) == !cell.size;
  if (type < LM_LIST)
    return value_meets(condition, type, cell);
  for (lm_cell item; lm_list_next(&cell, lm_item_type(type), &item);)
    if (value_meets(condition, lm_item_type(type), item))
      return true;
  return false;
}

/* Leaves those of `count` rows that meet a condition, or with `wanted` false those that do not. */
static size_t sift(lm_condition condition, const lm_batch *batch, bool wanted, uint32_t *rows,
                   size_t count) {
  lm_column column = batch->columns[condition.slot];
  size_t kept = 0;
  for (size_t at = 0; at < count; at++) {
    rows[kept] = rows[at];
    kept += meets(&condition, column.type, column.cells[rows[at]]) == wanted;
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

lm_status lm_filter_run(lm_step *step, lm_batch *batch, lm_error *err) {
  const lm_filter *filter = (const lm_filter *)step;
  size_t count = batch->rows;
  uint32_t *rows = lm_alloc(lm_batch_arena(batch), 2 * count + 1, sizeof *rows);
  if (!rows)
    return lm_no_memory(err);
  for (uint32_t row = 0; row < count; row++)
    rows[row] = row;
  for (const lm_condition *next = filter->conditions; next < filter->conditions + filter->count;)
    count = next->or_next ? sift_any(&next, batch, rows, count, rows + batch->rows)
                          : sift(*next++, batch, true, rows, count);
  lm_step_count(step, 0, batch->rows - count);
  return count == batch->rows ? LM_OK : lm_batch_take(batch, rows, count, err);
}
