#include "derive/relative.h"

#include "derive/cells.h"

static bool remember(lm_kept_cell *kept, lm_arena *arena, lm_type type, lm_cell cell) {
  kept->cell = cell;
  if (lm_is_fixed(type) || !cell.size)
    return true;
  kept->text.arena = arena;
  kept->text.size = 0;
  lm_append(&kept->text, cell.text, cell.size);
  kept->cell.text = kept->text.bytes;
  return !kept->text.failed;
}

static void start_partition(lm_relative *relative) {
  char *room = relative->sum.large;
  relative->position = 0;
  relative->has_sum = false;
  relative->sum = (lm_sum){.large = room ? memcpy(room, "0", 2) : NULL};
}

static const char *run_on(lm_relative *relative, lm_arena *arena, lm_type type, lm_cell cell,
                          lm_cell *out) {
  const char *reason = NULL;
  if (cell.size) {
    relative->has_sum = true;
    reason = lm_sum_add(&relative->sum, &relative->step.shared.arena, type, cell);
  }
  *out = LM_NULL;
  return reason || !relative->has_sum ? reason : lm_sum_total(&relative->sum, arena, out);
}

lm_status lm_relative_run(lm_step *step, lm_batch *batch, lm_error *err) {
  lm_relative *relative = (lm_relative *)step;
  lm_arena *arena = lm_batch_arena(batch);
  const lm_cell *keys = batch->columns[relative->partition].cells;
  lm_column from = batch->columns[relative->slot];
  const lm_type types[] = {
      [LM_RANK] = LM_BIGINT, [LM_PREVIOUS] = from.type, [LM_RUNNING] = LM_NUMERIC};
  lm_cell *out = lm_batch_add(batch, types[relative->relation]);
  lm_kept_cell before = {0};
  if (!out || !remember(&before, arena, from.type, relative->last_cell.cell))
    return lm_no_memory(err);
  if (!batch->rows)
    return LM_OK;

  lm_cell key = relative->last_key.cell, last = before.cell;
  for (size_t row = 0; row < batch->rows; key = keys[row], last = from.cells[row++]) {
    lm_cell cell = from.cells[row];
    if (!lm_same_text(key, keys[row])) {
      start_partition(relative);
      last = LM_NULL;
    }
    relative->position++;
    if (relative->relation == LM_RANK) {
      relative->rank = lm_same_text(last, cell) ? relative->rank : relative->position;
      out[row] = lm_number(relative->rank);
    } else if (relative->relation == LM_PREVIOUS) {
      out[row] = last;
    } else {
      const char *reason = run_on(relative, arena, from.type, cell, &out[row]);
      LM_TRY(lm_derive_check(relative->label, reason, err));
    }
  }
  bool kept = remember(&relative->last_key, &step->shared.arena, LM_BYTES, key) &&
              remember(&relative->last_cell, &step->shared.arena, from.type, last);
  return kept ? LM_OK : lm_no_memory(err);
}
