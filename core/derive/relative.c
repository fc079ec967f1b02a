#include "derive/relative.h"

static inline bool is_alike(bool is_fixed, lm_cell a, lm_cell b) {
  return is_fixed ? a.size == b.size && (!a.size || a.number == b.number) : lm_same_text(a, b);
}

/* Marks the rows whose cell differs from the one before. False without memory. */
static bool mark_changes(lm_column column, size_t rows, lm_queue *last, lm_start start,
                         lm_cell *starts) {
  bool is_fixed = lm_is_fixed(column.type);
  lm_cell before = lm_queue_is_empty(last) ? LM_NULL : lm_queue_cell(last, lm_queue_front(last));
  for (size_t row = 0; row < rows; before = column.cells[row++])
    starts[row].number = is_alike(is_fixed, before, column.cells[row]) ? starts[row].number : start;
  lm_queue_clear(last);
  return lm_queue_push(last, before, 0);
}

lm_status lm_starts_run(lm_step *step, lm_batch *batch, lm_error *err) {
  lm_starts *self = (lm_starts *)step;
  lm_cell *starts = lm_batch_add(batch, LM_BIGINT);
  if (!starts)
    return lm_no_memory(err);
  if (!batch->rows)
    return LM_OK;
  for (size_t row = 0, rows = batch->rows; row < rows; row++)
    starts[row] = lm_number(LM_STARTS_NOTHING);
  for (size_t i = self->slots.count; i--;) {
    lm_column column = batch->columns[self->slots.at[i]];
    if (!self->has_started)
      self->lasts[i] = lm_queue_of(&step->shared.arena, column.type);
    lm_start start = i < self->partitioning ? LM_STARTS_PARTITION : LM_STARTS_PEERS;
    if (!mark_changes(column, batch->rows, &self->lasts[i], start, starts))
      return lm_no_memory(err);
  }
  if (!self->has_started)
    starts[0].number = LM_STARTS_PARTITION;
  self->has_started = true;
  return LM_OK;
}

lm_status lm_ranks_run(lm_step *step, lm_batch *batch, lm_error *err) {
  lm_ranks *self = (lm_ranks *)step;
  const lm_cell *starts = batch->columns[self->starts].cells;
  lm_cell *ranks = lm_batch_add(batch, LM_BIGINT);
  if (!ranks)
    return lm_no_memory(err);
  lm_ranking ranking = self->ranking;
  int64_t position = self->position, rank = self->rank;
  for (size_t row = 0, rows = batch->rows; row < rows; row++) {
    if (starts[row].number == LM_STARTS_PARTITION)
      position = rank = 0;
    position++;
    if (starts[row].number != LM_STARTS_NOTHING || ranking == LM_ROW_NUMBER)
      rank = ranking == LM_DENSE_RANK ? rank + 1 : position;
    ranks[row] = lm_number(rank);
  }
  self->position = position;
  self->rank = rank;
  return LM_OK;
}
