#include "table/step.h"

#include "table/coding.h"

/* A longer result is made for each row, so that a step that limits its text sees all of it. */
enum { LONGEST_SHARED = 256 };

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

/* Runs a step on the first row of each code, and leaves the batch as it was. The result has no
 * cells if the step is to see every row after all, as it must to find each fault. */
static lm_column run_on_firsts(lm_step *step, lm_batch *batch, const lm_coding *coding) {
  size_t rows = batch->rows, width = batch->width, capacity = batch->capacity;
  size_t faults = batch->faults.size;
  bool has_unspelled = batch->has_unspelled, sound = true;
  lm_column *columns = batch->columns, result = {0};
  lm_error ignored;
  lm_batch_restart(batch, coding->count);
  for (size_t slot = 0; sound && slot < width; slot++) {
    lm_column own = columns[slot];
    if (step->named & lm_slot_bit(slot))
      own.cells = lm_coding_entries(batch, coding, own.cells);
    sound = own.cells && !lm_batch_share(batch, own, &ignored);
  }
  if (sound && !step->run(step, batch, &ignored) && batch->faults.size == faults)
    result = batch->columns[width];
  for (size_t code = 0; result.cells && code < coding->count; code++)
    if (result.cells[code].size > LONGEST_SHARED)
      result.cells = NULL;
  lm_batch_restart(batch, rows);
  batch->columns = columns;
  batch->width = width;
  batch->capacity = capacity;
  batch->has_unspelled = has_unspelled;
  batch->faults.size = faults;
  return result;
}

static lm_status run_by_codes(lm_step *step, lm_batch *batch, lm_coding coding, lm_error *err) {
  lm_column entries = run_on_firsts(step, batch, &coding);
  if (!entries.cells)
    return step->run(step, batch, err);
  lm_cell *cells = lm_batch_add(batch, entries.type);
  if (!cells)
    return lm_no_memory(err);
  for (size_t row = 0; row < coding.rows; row++)
    cells[row] = entries.cells[coding.codes[row]];
  coding.cells = cells;
  lm_coding_note(batch, coding);
  return LM_OK;
}

lm_status lm_step_apply(lm_step *step, lm_batch *batch, lm_error *err) {
  if (batch->width < step->width)
    return lm_fail(err, LM_EIO, "a step reads slot %zu of a batch with %zu", step->width,
                   batch->width);
  if (step->spelling == LM_SPELL_FIGURES)
    LM_TRY(lm_batch_leave_figures(batch, step->named, err));
  else if (step->spelling != LM_SPELL_NONE)
    LM_TRY(lm_batch_spell(batch, step->spelling == LM_SPELL_ALL ? LM_ALL_SLOTS : step->named, err));
  lm_coding coding;
  if (step->is_cellwise && lm_coding_find(batch, step->named, &coding))
    return run_by_codes(step, batch, coding, err);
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
