#include "join/growth.h"

lm_status lm_growth_run(lm_step *step, lm_batch *batch, lm_error *err) {
  (void)err;
  lm_growth *growth = (lm_growth *)step;
  const lm_cell *matches = batch->columns[growth->matches].cells;
  size_t before = (size_t)atomic_load(&step->counts[0]), total = before;
  for (size_t row = 0; row < batch->rows && total <= growth->enough; row++) {
    lm_matches found = lm_cell_matches(matches[row]);
    if (found.count < 2)
      continue;
    lm_product *product = &growth->products[found.rows[0]];
    product->pairs += found.count;
    if (++product->lefts > 1)
      total += product->lefts == 2 ? product->pairs : found.count;
  }
  lm_step_count(step, 0, total - before);
  return LM_OK;
}

uint32_t lm_growth_take(lm_growth *growth, lm_product *out) {
  uint32_t largest = LM_NO_ROW;
  *out = (lm_product){0};
  for (uint32_t row = 0; row < growth->count; row++) {
    if (growth->products[row].lefts > 1 && growth->products[row].pairs > out->pairs) {
      largest = row;
      *out = growth->products[row];
    }
  }
  if (largest != LM_NO_ROW)
    growth->products[largest] = (lm_product){0};
  return largest;
}
