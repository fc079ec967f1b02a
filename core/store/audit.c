#include "store/audit.h"

#include <xxhash.h>

lm_status lm_audit_run(lm_step *step, lm_batch *batch, lm_error *err) {
  lm_column ids = batch->columns[((const lm_audit *)step)->slot];
  if (ids.type != LM_BYTES)
    return lm_fail(err, LM_EIO, "the store is damaged: a chunk has no ids");
  size_t falls = 0, sum = 0;
  for (size_t row = 0; row < batch->rows; row++) {
    lm_cell id = ids.cells[row];
    falls += !id.size || (row && lm_compare_bytes(lm_readable(ids.cells[row - 1]),
                                                  ids.cells[row - 1].size, id.text, id.size) >= 0);
    sum += XXH3_64bits(id.text, id.size);
  }
  lm_step_count(step, LM_AUDIT_FALLS, falls);
  lm_step_count(step, LM_AUDIT_SUM, sum);
  return LM_OK;
}
