#include "join/sieve.h"

#include "value/list.h"
#include "value/sum.h"

/* How many matches the chain sees at once. */
enum { PIECE_ROWS = 1024 };

typedef struct {
  const lm_sieve *sieve;
  lm_batch *rows; /* Each row's number, the sieve's slots, and the matches. */
  lm_spreading at;
  lm_cell *cells;
  uint32_t *kept; /* Where the next match that passes goes. */
} sifting;

static lm_status show_rows(sifting *self, const lm_batch *batch, lm_error *err) {
  lm_cell *numbers = lm_batch_add(self->rows, LM_BIGINT);
  if (!numbers)
    return lm_no_memory(err);
  for (size_t row = 0, rows = batch->rows; row < rows; row++)
    numbers[row] = lm_number((int64_t)row);
  for (size_t i = 0; i < self->sieve->slots.count; i++)
    LM_TRY(lm_batch_share(self->rows, batch->columns[self->sieve->slots.at[i]], err));
  return lm_batch_share(self->rows, batch->columns[self->sieve->matches], err);
}

static lm_status sift_piece(sifting *self, lm_batch *piece, lm_error *err) {
  LM_TRY(lm_spread(self->rows, &self->at, SIZE_MAX, piece, err));
  for (size_t i = 0; i < self->sieve->count; i++)
    LM_TRY(lm_step_apply(self->sieve->chain[i], piece, err));
  size_t faults;
  const lm_fault *first = lm_batch_faults(piece, &faults);
  if (faults)
    return lm_fail(err, LM_EINPUT, "a value %s", first->reason);
  const lm_cell *numbers = piece->columns[0].cells;
  const lm_cell *matches = piece->columns[self->rows->width - 1].cells;
  for (size_t at = 0, count = piece->rows; at < count; at++) {
    if (!matches[at].size)
      continue;
    lm_cell *cell = &self->cells[numbers[at].number];
    size_t before = lm_cell_matches(*cell).count;
    *cell = lm_matches_cell((lm_matches){self->kept - before, before + 1});
    *self->kept++ = lm_cell_matches(matches[at]).rows[0];
  }
  return LM_OK;
}

static lm_status sift(sifting *self, lm_batch *batch, lm_error *err) {
  LM_TRY(show_rows(self, batch, err));
  const lm_cell *matches = batch->columns[self->sieve->matches].cells;
  size_t total = 0;
  for (size_t row = 0, rows = batch->rows; row < rows; row++)
    total += lm_cell_matches(matches[row]).count;
  self->kept = lm_alloc(lm_batch_arena(batch), total + 1, sizeof *self->kept);
  if (!self->kept || !(self->cells = lm_batch_add(batch, LM_BYTES)))
    return lm_no_memory(err);
  for (size_t row = 0, rows = batch->rows; row < rows; row++)
    self->cells[row] = LM_NULL;
  while (self->at.row < batch->rows) {
    lm_batch *piece = lm_batch_new(PIECE_ROWS);
    lm_status status = piece ? sift_piece(self, piece, err) : lm_no_memory(err);
    lm_release(piece);
    LM_TRY(status);
  }
  return LM_OK;
}

lm_status lm_sieve_run(lm_step *step, lm_batch *batch, lm_error *err) {
  sifting self = {.sieve = (const lm_sieve *)step, .rows = lm_batch_new(batch->rows)};
  lm_status status = self.rows ? sift(&self, batch, err) : lm_no_memory(err);
  lm_release(self.rows);
  return status;
}

void lm_sieve_close(lm_step *step) {
  const lm_sieve *sieve = (const lm_sieve *)step;
  for (size_t i = 0; i < sieve->count; i++)
    lm_release(sieve->chain[i]);
}

lm_status lm_count_matches_run(lm_step *step, lm_batch *batch, lm_error *err) {
  const lm_cell *matches = batch->columns[((const lm_count_matches *)step)->matches].cells;
  lm_cell *counts = lm_batch_add(batch, LM_BIGINT);
  if (!counts)
    return lm_no_memory(err);
  for (size_t row = 0, rows = batch->rows; row < rows; row++)
    counts[row] = lm_number((int64_t)lm_cell_matches(matches[row]).count);
  return LM_OK;
}

const char *lm_sum_of_list(const lm_map *map, lm_arena *arena, lm_type from, lm_cell list,
                           lm_cell *out) {
  (void)map, (void)from;
  const char *reason = NULL;
  lm_sum sum = {0};
  for (lm_cell item; !reason && lm_list_next(&list, LM_NUMERIC, &item);)
    reason = lm_sum_add(&sum, arena, LM_NUMERIC, item);
  return reason ? reason : lm_sum_total(&sum, arena, out);
}
