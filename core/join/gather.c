#include "join/gather.h"

#include "key/fold.h"

lm_status lm_gather_run(lm_step *step, lm_batch *batch, lm_error *err) {
  const lm_gather *gather = (const lm_gather *)step;
  const lm_cell *matches = batch->columns[gather->matches].cells;
  size_t count = batch->rows;
  uint32_t *rows = lm_alloc(lm_batch_arena(batch), count, sizeof *rows);
  if (!rows)
    return lm_no_memory(err);
  for (size_t i = 0; i < count; i++)
    rows[i] = matches[i].size ? lm_cell_matches(matches[i]).rows[0] : LM_NO_ROW;
  /* Reading first keeps the threads from fighting over flags that are set already. */
  for (size_t i = 0; gather->met && i < count; i++)
    if (rows[i] != LM_NO_ROW && !atomic_load_explicit(&gather->met[rows[i]], memory_order_relaxed))
      atomic_store_explicit(&gather->met[rows[i]], true, memory_order_relaxed);
  return lm_index_unpack(step->uses, rows, batch, err);
}

lm_status lm_gather_unmet(const lm_gather *gather, size_t *next, lm_batch *batch, lm_error *err) {
  const lm_index *index = gather->step.uses;
  uint32_t *rows = lm_alloc(lm_batch_arena(batch), batch->rows, sizeof *rows);
  if (!rows)
    return lm_no_memory(err);
  size_t count = 0;
  for (; *next < index->heap->count && count < batch->rows; ++*next)
    if (!atomic_load_explicit(&gather->met[*next], memory_order_relaxed))
      rows[count++] = (uint32_t)*next;
  batch->rows = count;
  return lm_index_unpack(index, rows, batch, err);
}

/* `items` has the values of all the batch's matches, one row's after another's. */
static lm_status add_lists(lm_batch *batch, const lm_cell *matches, lm_column items,
                           lm_error *err) {
  lm_cell *lists = lm_batch_add(batch, (lm_type)(LM_LIST + items.type));
  if (!lists)
    return lm_no_memory(err);
  for (size_t row = 0; row < batch->rows; row++) {
    size_t count = lm_cell_matches(matches[row]).count, size = 0;
    for (size_t i = 0; i < count; i++)
      size += items.cells[i].size;
    if (size + count > LM_MAX_CELL)
      return lm_fail(err, LM_EINPUT,
                     "a list of %zu matches is longer than the 64 MiB that a cell may hold", count);
    char *start = lm_reserve(lm_batch_arena(batch), size + count * LM_VARINT_MAX), *to = start;
    if (!start)
      return lm_no_memory(err);
    for (size_t i = 0; i < count; i++)
      to = lm_put_item(to, lm_is_fixed(items.type), *items.cells++);
    lm_commit(lm_batch_arena(batch), to);
    lists[row] = lm_text_until(start, to);
  }
  return LM_OK;
}

static lm_status list_matches(const lm_lists *lists, lm_batch *batch, lm_batch *items,
                              lm_error *err) {
  const lm_cell *matches = batch->columns[lists->matches].cells;
  lm_buffer rows = {.arena = lm_batch_arena(items)};
  for (size_t row = 0; row < batch->rows; row++)
    lm_append(&rows, matches[row].text, matches[row].size);
  if (rows.failed)
    return lm_no_memory(err);
  lm_matches all = lm_cell_matches(lm_text(rows.bytes, rows.size));
  items->rows = all.count;
  LM_TRY(lm_index_unpack(lists->step.uses, all.rows, items, err));
  for (size_t slot = 0; slot < lists->count; slot++)
    LM_TRY(add_lists(batch, matches, items->columns[slot], err));
  return LM_OK;
}

lm_status lm_lists_run(lm_step *step, lm_batch *batch, lm_error *err) {
  lm_batch *items = lm_batch_new(0);
  lm_status status =
      items ? list_matches((const lm_lists *)step, batch, items, err) : lm_no_memory(err);
  lm_release(items);
  return status;
}

lm_status lm_single_run(lm_step *step, lm_batch *batch, lm_error *err) {
  const lm_single *single = (const lm_single *)step;
  lm_cell *kept = lm_batch_add(batch, LM_BYTES);
  if (!kept)
    return lm_no_memory(err);
  const lm_cell *matches = batch->columns[single->matches].cells;
  const lm_cell *subjects = batch->columns[single->subject].cells;
  for (size_t row = 0; row < batch->rows; row++) {
    size_t count = lm_cell_matches(matches[row]).count;
    const char *reason = count > 1 ? single->several : count ? NULL : single->none;
    kept[row] = reason ? LM_NULL : matches[row];
    if (reason && subjects[row].size)
      LM_TRY(lm_batch_fault(batch, row, single->subject, reason, err));
  }
  return LM_OK;
}

lm_status lm_pair_ids_run(lm_step *step, lm_batch *batch, lm_error *err) {
  const lm_pair_ids *pair = (const lm_pair_ids *)step;
  lm_arena *arena = lm_batch_arena(batch);
  lm_cell *ids = lm_batch_add(batch, LM_BYTES);
  if (!ids)
    return lm_no_memory(err);
  const lm_cell *lefts = batch->columns[pair->left].cells;
  const lm_cell *rights = pair->right == LM_NO_SLOT ? NULL : batch->columns[pair->right].cells;
  for (size_t row = 0, rows = batch->rows; row < rows; row++) {
    lm_cell right = rights ? rights[row] : LM_NULL;
    char *start = lm_reserve(arena, 2 * lefts[row].size + 2 + right.size);
    if (!start)
      return lm_no_memory(err);
    char *end = lm_fold_bytes(start, lefts[row]);
    end = right.size ? lm_copy(end, right.text, right.size) : end;
    lm_commit(arena, end);
    ids[row] = lm_text_until(start, end);
  }
  return LM_OK;
}
