#include "hook/rows.h"

#include "value/letters.h"

lm_status lm_coalesce_run(lm_step *step, lm_batch *batch, lm_error *err) {
  lm_slots slots = ((const lm_on_slots *)step)->slots;
  lm_cell *cells = lm_batch_add(batch, batch->columns[slots.at[0]].type);
  if (!cells)
    return lm_no_memory(err);
  const lm_cell *so_far = batch->columns[slots.at[0]].cells;
  for (size_t i = slots.count > 1; i < slots.count; i++, so_far = cells) {
    const lm_cell *other = batch->columns[slots.at[i]].cells;
    for (size_t row = 0, rows = batch->rows; row < rows; row++)
      cells[row] = (so_far[row].size ? so_far : other)[row];
  }
  return LM_OK;
}

lm_status lm_require_run(lm_step *step, lm_batch *batch, lm_error *err) {
  lm_slots slots = ((const lm_on_slots *)step)->slots;
  for (size_t i = 0; i < slots.count; i++) {
    const lm_cell *cells = batch->columns[slots.at[i]].cells;
    for (size_t row = 0, rows = batch->rows; row < rows; row++)
      if (!cells[row].size)
        LM_TRY(lm_batch_fault(batch, row, slots.at[i], "is empty, but is required", err));
  }
  return LM_OK;
}

lm_status lm_keep_run(lm_step *step, lm_batch *batch, lm_error *err) {
  const lm_cell *cells = batch->columns[((const lm_on_slots *)step)->slots.at[0]].cells;
  uint32_t *rows = lm_alloc(lm_batch_arena(batch), batch->rows, sizeof *rows);
  if (!rows)
    return lm_no_memory(err);
  size_t kept = 0;
  for (uint32_t row = 0; row < batch->rows; row++) {
    rows[kept] = row;
    kept += cells[row].size && cells[row].number;
  }
  lm_step_count(step, 0, batch->rows - kept);
  return kept == batch->rows ? LM_OK : lm_batch_take(batch, rows, kept, err);
}

/* Takes the next part off `*rest`, or with `last` all of it. */
static lm_cell take_part(const lm_split *split, lm_cell *rest, bool last) {
  lm_cell part = *rest, separator = split->separator;
  const char *found = NULL;
  if (!last && part.size)
    found = separator.size == 1 ? memchr(part.text, *separator.text, part.size)
                                : memmem(part.text, part.size, separator.text, separator.size);
  *rest = found ? lm_text_until(found + separator.size, part.text + part.size) : LM_NULL;
  if (found)
    part = lm_text_until(part.text, found);
  return split->trim ? lm_trim(part) : part;
}

lm_status lm_split_columns_run(lm_step *step, lm_batch *batch, lm_error *err) {
  const lm_split *split = (const lm_split *)step;
  const lm_cell *from = batch->columns[split->from].cells;
  lm_cell **parts = lm_batch_add_several(batch, LM_TEXT, split->parts);
  if (!parts)
    return lm_no_memory(err);
  for (size_t row = 0, rows = batch->rows; row < rows; row++) {
    lm_cell rest = split->trim ? lm_trim(from[row]) : from[row];
    for (size_t i = 0; i < split->parts; i++)
      parts[i][row] = take_part(split, &rest, i + 1 == split->parts);
  }
  return LM_OK;
}

lm_status lm_split_rows_run(lm_step *step, lm_batch *batch, lm_error *err) {
  const lm_split *split = (const lm_split *)step;
  const lm_cell *from = batch->columns[split->from].cells;
  lm_buffer parts = {.arena = lm_batch_arena(batch)}, origins = parts;
  lm_buffer_room(&parts, 2 * (batch->rows + 1) * sizeof(lm_cell));
  for (uint32_t row = 0; row < batch->rows; row++) {
    lm_cell rest = from[row];
    size_t before = origins.size;
    do {
      lm_cell part = take_part(split, &rest, false);
      if (part.size || (!rest.size && origins.size == before)) {
        lm_append(&parts, &part, sizeof part);
        lm_append(&origins, &row, sizeof row);
      }
    } while (rest.size);
  }
  if (parts.failed || origins.failed)
    return lm_no_memory(err);
  size_t rows = origins.size / sizeof(uint32_t);
  lm_step_count(step, 0, rows - batch->rows);
  if (rows != batch->rows)
    LM_TRY(lm_batch_take(batch, (const uint32_t *)(void *)origins.bytes, rows, err));
  return lm_batch_share(batch, (lm_column){LM_TEXT, (const lm_cell *)(void *)parts.bytes}, err);
}
