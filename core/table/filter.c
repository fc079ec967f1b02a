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

lm_status lm_filter_run(lm_step *step, lm_batch *batch, lm_error *err) {
  const lm_filter *filter = (const lm_filter *)step;
  size_t count = batch->rows;
  uint32_t *rows = lm_alloc(lm_batch_arena(batch), count, sizeof *rows);
  if (!rows)
    return lm_no_memory(err);
  for (uint32_t row = 0; row < count; row++)
    rows[row] = row;
  for (size_t i = 0; i < filter->count; i++) {
    lm_condition condition = filter->conditions[i];
    lm_column column = batch->columns[condition.slot];
    size_t kept = 0;
    for (size_t at = 0; at < count; at++) {
      rows[kept] = rows[at];
      kept += meets(&condition, column.type, column.cells[rows[at]]);
    }
    count = kept;
  }
  lm_step_count(step, 0, batch->rows - count);
  return count == batch->rows ? LM_OK : lm_batch_take(batch, rows, count, err);
}
