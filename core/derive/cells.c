#include "derive/cells.h"

#include "base/advice.h"
#include "value/arithmetic.h"
#include "value/list.h"
#include "value/print.h"
#include "value/text.h"

lm_status lm_derive_check(lm_cell label, const char *reason, lm_error *err) {
  if (reason == lm_out_of_memory)
    return lm_no_memory(err);
  return reason ? lm_fail(err, LM_EINPUT, "%s: a result %s", label.text, reason) : LM_OK;
}

lm_status lm_ones_run(lm_step *step, lm_batch *batch, lm_error *err) {
  const lm_ones *ones = (const lm_ones *)step;
  const lm_cell *from = batch->columns[ones->slot].cells;
  if (ones->truth)
    return lm_batch_share(batch, (lm_column){LM_BIGINT, from}, err);
  lm_cell *cells = lm_batch_add(batch, LM_BIGINT);
  if (!cells)
    return lm_no_memory(err);
  for (size_t row = 0, rows = batch->rows; row < rows; row++)
    cells[row] = lm_number_if(1, from[row].size != 0);
  return LM_OK;
}

const char *lm_list_text_cell(const lm_map *map, lm_arena *arena, lm_type from, lm_cell cell,
                              lm_cell *out) {
  lm_cell separator = ((const lm_list_text *)map)->separator, item;
  lm_buffer text = {.arena = arena};
  while (lm_list_next(&cell, lm_item_type(from), &item)) {
    if (item.size && text.size)
      lm_append(&text, separator.text, separator.size);
    if (item.size)
      lm_print(&text, lm_item_type(from), item);
    if (text.size > LM_MAX_CELL)
      return "would be longer than 64 MiB as text";
  }
  if (text.failed)
    return lm_out_of_memory;
  return text.size ? lm_text_normalize(arena, lm_text(text.bytes, text.size), out) : NULL;
}

lm_status lm_average_run(lm_step *step, lm_batch *batch, lm_error *err) {
  const lm_column_pair *pair = (const lm_column_pair *)step;
  const lm_cell *sums = batch->columns[pair->first].cells;
  const lm_cell *counts = batch->columns[pair->second].cells;
  lm_cell *averages = lm_batch_add(batch, LM_NUMERIC);
  if (!averages)
    return lm_no_memory(err);
  char digits[LM_FIXED_PRINT + LM_SLACK] = {0};
  const char *reason = NULL;
  for (size_t row = 0; row < batch->rows && !reason; row++) {
    lm_cell count = lm_text_until(digits, lm_print_fixed(digits, LM_BIGINT, counts[row].number));
    averages[row] = LM_NULL;
    if (sums[row].size)
      reason = lm_decimal_divide(lm_batch_arena(batch), sums[row], count, &averages[row]);
  }
  return lm_derive_check(pair->label, reason, err);
}

lm_status lm_one_spelling_run(lm_step *step, lm_batch *batch, lm_error *err) {
  const lm_column_pair *pair = (const lm_column_pair *)step;
  for (size_t row = 0; row < batch->rows; row++) {
    lm_cell a = batch->columns[pair->first].cells[row], b = batch->columns[pair->second].cells[row];
    if (a.size && b.size && !lm_same_text(a, b))
      return lm_fail(
          err, LM_EINPUT, "%s is spelled in two ways, \"%.*s\" and \"%.*s\"; " LM_FOLD_ADVICE,
          pair->label.text, (int)lm_min(a.size, 200), a.text, (int)lm_min(b.size, 200), b.text);
  }
  return LM_OK;
}
