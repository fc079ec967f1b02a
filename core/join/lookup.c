#include "join/lookup.h"

#include "value/conflicts.h"

/* Lists the rows from `first` on, column by column. `batch` is working memory. */
static lm_status list_rows(lm_lookup *lookup, uint32_t first, lm_batch *batch, lm_error *err) {
  const lm_index *index = lookup->step.uses;
  lm_buffer records = {.arena = lm_batch_arena(batch)}, listing = records;
  for (uint32_t row = first; row != LM_NO_ROW; row = index->next[row])
    lm_append(&records, &index->heap->records[row], sizeof(lm_record));
  if (records.failed)
    return lm_no_memory(err);
  lm_batch_restart(batch, records.size / sizeof(lm_record));
  LM_TRY(lm_heap_unpack(index->heap, (lm_record *)(void *)records.bytes, false, batch, err));
  for (size_t slot = 0; slot < batch->width; slot++) {
    lm_column column = batch->columns[slot];
    for (size_t row = 0; row < batch->rows; row++)
      lm_conflict_append(&listing, column.type,
                         (lm_conflict){lookup->names[slot], lookup->source, column.cells[row]});
  }
  lm_cell *kept = &lookup->listings[first];
  *kept =
      lm_text(lm_arena_copy(&lookup->step.shared.arena, listing.bytes, listing.size), listing.size);
  return kept->text && !listing.failed ? LM_OK : lm_no_memory(err);
}

lm_status lm_lookup_prepare(lm_lookup *lookup, lm_error *err) {
  const lm_index *index = lookup->step.uses;
  size_t count = index->heap->count;
  for (uint32_t row = 0; row < count; row++) {
    if (index->next[row] == LM_NO_ROW)
      continue;
    lm_cell key = lm_record_key(index->heap->records[row]);
    lm_matches matches;
    lm_index_probe(index, &key, 1, &matches);
    if (matches.first != row)
      continue;
    if (!lookup->listings)
      lookup->listings = lm_alloc(&lookup->step.shared.arena, count, sizeof(lm_cell));
    lm_batch *scratch = lookup->listings ? lm_batch_new(0) : NULL;
    lm_status status = scratch ? list_rows(lookup, row, scratch, err) : lm_no_memory(err);
    lm_release(scratch);
    LM_TRY(status);
  }
  return LM_OK;
}

lm_status lm_lookup_run(lm_step *step, lm_batch *batch, lm_error *err) {
  const lm_lookup *lookup = (const lm_lookup *)step;
  const lm_index *index = step->uses;
  size_t rows = batch->rows;
  const lm_cell *keys = batch->columns[lookup->key].cells;
  lm_matches *matches = lm_alloc(lm_batch_arena(batch), rows, sizeof *matches);
  lm_record *records = lm_alloc(lm_batch_arena(batch), rows, sizeof *records);
  if (!matches || !records)
    return lm_no_memory(err);
  lm_index_probe(index, keys, rows, matches);
  for (size_t row = 0; row < rows; row++)
    records[row] = matches[row].count == 1 ? index->heap->records[matches[row].first] : NULL;
  LM_TRY(lm_heap_unpack(index->heap, records, false, batch, err));
  lm_cell *listings = lm_batch_add(batch, LM_CONFLICTS), *counts = lm_batch_add(batch, LM_BIGINT);
  if (!listings || !counts)
    return lm_no_memory(err);
  for (size_t row = 0; row < rows; row++) {
    listings[row] = matches[row].count > 1 ? lookup->listings[matches[row].first] : LM_NULL;
    counts[row] = keys[row].size ? lm_number(matches[row].count) : LM_NULL;
  }
  return lm_batch_hold(batch, step, err);
}
