#include "export/checksum.h"

#include "change/runs.h"

lm_status lm_checksum_run(lm_step *step, lm_batch *batch, lm_error *err) {
  (void)err;
  lm_slots slots = ((lm_checksum *)step)->slots;
  uint64_t sum = 0;
  for (size_t row = 0; row < batch->rows; row++)
    sum += lm_hash_row(batch, slots, row);
  lm_step_count(step, 0, batch->rows);
  lm_step_count(step, 1, sum);
  return LM_OK;
}
