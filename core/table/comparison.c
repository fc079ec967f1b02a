#include "table/comparison.h"

#include "table/pair.h"
#include "value/order.h"

LM_ALWAYS_INLINE void compare(lm_type type, const lm_column pair[2], unsigned accepted, size_t rows,
                              lm_cell *cells) {
  for (size_t row = 0; row < rows; row++) {
    lm_cell left = pair[0].cells[row], right = pair[1].cells[row];
    bool are_known = (left.size != 0) & (right.size != 0);
    uint64_t one = lm_rough_order(type, left), other = lm_rough_order(type, right);
    int order = (one > other) - (one < other);
    if (!lm_is_fixed(type) && !order && are_known)
      order = lm_compare(type, left, right);
    cells[row] = lm_number_if(accepted >> ((order >= 0) + (order > 0)) & 1, are_known);
  }
}

lm_status lm_comparison_run(lm_step *step, lm_batch *batch, lm_error *err) {
  const lm_comparison *self = (const lm_comparison *)step;
  lm_column pair[2];
  LM_TRY(lm_batch_pair(batch, self->left, self->right, pair, err));
  lm_cell *cells = lm_batch_add(batch, LM_BOOLEAN);
  if (!cells)
    return lm_no_memory(err);
  /* A column of nulls may have any type. */
  if (lm_is_fixed(pair[0].type) || lm_is_fixed(pair[1].type))
    compare(LM_BIGINT, pair, self->accepted, batch->rows, cells);
  else if (pair[0].type == LM_NUMERIC)
    compare(LM_NUMERIC, pair, self->accepted, batch->rows, cells);
  else
    compare(LM_BYTES, pair, self->accepted, batch->rows, cells);
  return LM_OK;
}
