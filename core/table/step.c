#include "table/step.h"

static void close_step(void *object) {
  lm_step *step = object;
  if (step->close)
    step->close(step);
  lm_release(step->uses);
}

lm_step *lm_step_new(size_t size, lm_step_run *run) {
  lm_step *step = lm_shared_new(size, close_step);
  if (step)
    step->run = run;
  return step;
}

lm_status lm_step_apply(lm_step *step, lm_batch *batch, lm_error *err) {
  if (batch->width < step->width)
    return lm_fail(err, LM_EIO, "a step reads slot %zu of a batch with %zu", step->width,
                   batch->width);
  if (step->spelling != LM_SPELL_NONE)
    LM_TRY(lm_batch_spell(batch, step->spelling == LM_SPELL_ALL ? LM_ALL_SLOTS : step->named, err));
  return step->run(step, batch, err);
}

lm_status lm_map_run(lm_step *step, lm_batch *batch, lm_error *err) {
  const lm_map *map = (const lm_map *)step;
  lm_column from = batch->columns[map->from];
  lm_cell *cells = lm_batch_add(batch, map->type);
  if (!cells)
    return lm_no_memory(err);
  for (size_t row = 0, rows = batch->rows; row < rows; row++) {
    cells[row] = LM_NULL;
    if (!from.cells[row].size)
      continue;
    const char *reason =
        map->convert(map, lm_batch_arena(batch), from.type, from.cells[row], &cells[row]);
    if (reason) {
      cells[row] = LM_NULL;
      LM_TRY(lm_batch_fault(batch, row, map->from, reason, err));
    }
  }
  return LM_OK;
}
