#include "export/checksum.h"

#include <xxhash.h>

lm_status lm_checksum_run(lm_step *step, lm_batch *batch, lm_error *err) {
  (void)err;
  lm_slots slots = ((lm_checksum *)step)->slots;
  uint64_t sum = 0;
  for (size_t row = 0; row < batch->rows; row++) {
    uint64_t hash = 0;
    for (size_t i = 0; i < slots.count; i++) {
      lm_column column = batch->columns[slots.at[i]];
      const lm_cell *cell = &column.cells[row];
      const void *bytes = lm_is_fixed(column.type) ? (const void *)&cell->number : cell->text;
      hash = XXH3_64bits_withSeed(bytes, cell->size, hash);
    }
    sum += hash;
  }
  lm_step_count(step, 0, batch->rows);
  lm_step_count(step, 1, sum);
  return LM_OK;
}
