#include "change/runs.h"

#include "change/patch.h"

#include <xxhash.h>

enum { KEY, SOURCE, FIRST_VALUE };

static uint32_t run_end(const lm_batch *batch, uint32_t start) {
  const lm_cell *keys = batch->columns[KEY].cells;
  uint32_t end = start + 1;
  while (end < batch->rows && lm_same_text(keys[start], keys[end]))
    end++;
  return end;
}

lm_status lm_one_a_key_run(lm_step *step, lm_batch *batch, lm_error *err) {
  size_t inherited = ((const lm_one_a_key *)step)->inherited, count = 0;
  uint32_t *firsts = lm_alloc(lm_batch_arena(batch), 2 * batch->rows, sizeof *firsts);
  if (!firsts)
    return lm_no_memory(err);
  uint32_t *lasts = firsts + batch->rows;
  for (uint32_t start = 0; start < batch->rows; start = lasts[count++] + 1) {
    firsts[count] = start;
    lasts[count] = run_end(batch, start) - 1;
  }
  if (inherited == LM_NO_SLOT)
    return lm_batch_take(batch, firsts, count, err);
  lm_column column = batch->columns[inherited];
  LM_TRY(lm_batch_take(batch, lasts, count, err));
  return lm_batch_gather(batch, column, firsts, err);
}

lm_status lm_repeats_run(lm_step *step, lm_batch *batch, lm_error *err) {
  (void)step;
  uint32_t *rows = lm_alloc(lm_batch_arena(batch), batch->rows, sizeof *rows);
  if (!rows)
    return lm_no_memory(err);
  size_t count = 0;
  for (uint32_t start = 0, end; start < batch->rows; start = end) {
    end = run_end(batch, start);
    bool wrong = end > start + 1 || !batch->columns[KEY].cells[start].size;
    for (uint32_t row = start; wrong && row < end; row++)
      rows[count++] = row;
  }
  return lm_batch_take(batch, rows, count, err);
}

lm_status lm_cancel_run(lm_step *step, lm_batch *batch, lm_error *err) {
  size_t compared = ((const lm_cancel *)step)->compared;
  uint32_t *rows = lm_alloc_zeros(lm_batch_arena(batch), batch->rows, sizeof *rows);
  if (!rows)
    return lm_no_memory(err);
  const lm_column *values = batch->columns + FIRST_VALUE;
  for (uint32_t start = 0, end; start < batch->rows; start = end) {
    end = run_end(batch, start);
    uint32_t middle = start;
    while (middle < end && batch->columns[SOURCE].cells[middle].number == 1)
      middle++;
    for (uint32_t a = start, b = middle; a < middle && b < end; a++, b++)
      if (lm_same_row(values, a, values, b, compared))
        rows[a] = rows[b] = LM_NO_ROW;
  }
  size_t count = 0;
  for (uint32_t row = 0; row < batch->rows; row++)
    if (rows[row] != LM_NO_ROW)
      rows[count++] = row;
  return lm_batch_take(batch, rows, count, err);
}

uint64_t lm_hash_row(const lm_batch *batch, lm_slots slots, size_t row) {
  uint64_t hash = 0;
  for (size_t i = 0; i < slots.count; i++) {
    lm_column column = batch->columns[slots.at[i]];
    const lm_cell *cell = &column.cells[row];
    const void *bytes = lm_is_fixed(column.type) ? (const void *)&cell->number : cell->text;
    hash = XXH3_64bits_withSeed(bytes, cell->size, hash + 1);
  }
  return hash;
}

lm_status lm_row_hash_run(lm_step *step, lm_batch *batch, lm_error *err) {
  lm_slots slots = ((const lm_row_hash *)step)->slots;
  lm_cell *hashes = lm_batch_add(batch, LM_BIGINT);
  if (!hashes)
    return lm_no_memory(err);
  for (size_t row = 0; row < batch->rows; row++)
    hashes[row] = lm_number((int64_t)lm_hash_row(batch, slots, row));
  return LM_OK;
}
