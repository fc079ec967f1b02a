#include "read/arrange.h"

static size_t position_of(lm_slots slots, size_t slot) {
  for (size_t i = 0; i < slots.count; i++)
    if (slots.at[i] == slot)
      return i;
  return LM_NO_SLOT;
}

/* A bad cell may be null by now, so its column is kept as the fault saw it. */
static lm_status move_fault(const lm_arrange *arrange, lm_batch *batch, size_t dropped,
                            lm_fault *fault, lm_error *err) {
  size_t slot = position_of(arrange->origins, fault->slot);
  lm_column *columns = batch->columns;
  if (slot != LM_NO_SLOT) {
    if (!(columns = lm_alloc(lm_batch_arena(batch), batch->width, sizeof *columns)))
      return lm_no_memory(err);
    memcpy(columns, batch->columns, batch->width * sizeof *columns);
    columns[slot] = fault->columns[fault->slot];
    columns[slot].cells += dropped;
  }
  *fault = (lm_fault){columns, batch->width, fault->row - dropped, slot, fault->reason, 0};
  return LM_OK;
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
      LM_TRY(move_fault(arrange, batch, dropped, &fault, err));
    }
    faults[kept++] = fault;
  }
  batch->faults.size = kept * sizeof *faults;
  return LM_OK;
}
