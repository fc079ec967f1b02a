#include "table/comparison.h"

lm_status lm_comparison_run(lm_step *step, lm_batch *batch, lm_error *err) {
  const lm_comparison *self = (const lm_comparison *)step;
  lm_type type = batch->columns[self->left].type;
  const lm_cell *left = batch->columns[self->left].cells;
  const lm_cell *right = batch->columns[self->right].cells;
  lm_cell *cells = lm_batch_add(batch, LM_BOOLEAN);
  if (!cells)
    return lm_no_memory(err);
  for (size_t row = 0, rows = batch->rows; row < rows; row++) {
    cells[row] = LM_NULL;
    if (left[row].size && right[row].size) {
      int order = lm_compare(type, left[row], right[row]);
      cells[row] = lm_number(self->accepted >> ((order >= 0) + (order > 0)) & 1);
    }
  }
  return LM_OK;
}
