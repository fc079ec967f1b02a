#include "read/arrange.h"

static size_t position_of(lm_slots slots, size_t slot) {
  for (size_t i = 0; i < slots.count; i++)
    if (slots.at[i] == slot)
      return i;
  return LM_NO_SLOT;
}

lm_status lm_arrange_run(lm_step *step, lm_batch *batch, lm_error *err) {
  const lm_arrange *arrange = (const lm_arrange *)step;
  size_t dropped = lm_min(arrange->dropped, batch->rows), count, kept = 0;
  const lm_column *columns = lm_batch_restart(batch, batch->rows - dropped);
  for (size_t i = 0; i < arrange->slots.count; i++) {
    lm_column column = columns[arrange->slots.at[i]];
    column.cells += dropped;
    LM_TRY(lm_batch_share(batch, column, err));
  }
  lm_fault *faults = lm_batch_faults(batch, &count);
  for (size_t i = 0; i < count; i++) {
    lm_fault fault = faults[i];
    if (!fault.tag) {
      if (fault.row < dropped)
        continue;
      fault.columns = batch->columns;
      fault.width = batch->width;
      fault.row -= dropped;
      fault.slot = position_of(arrange->slots, fault.slot);
    }
    faults[kept++] = fault;
  }
  batch->faults.size = kept * sizeof *faults;
  return LM_OK;
}
