#include "fuse/review.h"

#include "key/fold.h"
#include "value/conflicts.h"

/* Entries come in the order of the columns, so one pass over the names finds them all. */
static void count_columns(const lm_tally *tally, lm_cell conflicts, size_t *counts) {
  size_t column = 0;
  lm_cell last = LM_NULL;
  for (lm_conflict entry; lm_conflict_next(&conflicts, &entry); last = entry.column) {
    if (lm_same_text(entry.column, last))
      continue;
    while (column < tally->name_count && !lm_same_text(tally->names[column], entry.column))
      column++;
    if (column < tally->name_count)
      counts[column]++;
  }
}

lm_status lm_tally_run(lm_step *step, lm_batch *batch, lm_error *err) {
  const lm_tally *tally = (const lm_tally *)step;
  size_t *counts = lm_alloc_zeros(lm_batch_arena(batch), step->count_size, sizeof *counts);
  if (!counts)
    return lm_no_memory(err);
  const lm_cell *keys = batch->columns[tally->key].cells;
  const lm_cell *conflicts = batch->columns[tally->conflicts].cells;
  for (size_t row = batch->rows; row && (uint8_t)keys[row - 1].text[0] == LM_KEYLESS; row--)
    counts[LM_TALLY_KEYLESS]++;
  for (size_t row = 0; row < batch->rows; row++) {
    if (conflicts[row].size) {
      counts[LM_TALLY_DISPUTED]++;
      count_columns(tally, conflicts[row], counts + LM_TALLY_COLUMNS);
    }
  }
  for (size_t i = 0; i < tally->matches.count; i++) {
    const lm_cell *matches = batch->columns[tally->matches.at[i]].cells;
    size_t missed = 0, ambiguous = 0;
    for (size_t row = 0; row < batch->rows; row++) {
      missed += matches[row].size && matches[row].number == 0;
      ambiguous += matches[row].size && matches[row].number > 1;
    }
    counts[LM_TALLY_COLUMNS + tally->name_count + 2 * i] = missed;
    counts[LM_TALLY_COLUMNS + tally->name_count + 2 * i + 1] = ambiguous;
  }
  for (size_t i = 0; i < step->count_size; i++)
    lm_step_count(step, i, counts[i]);
  return LM_OK;
}

static void append_name(lm_buffer *text, size_t start, lm_cell name) {
  lm_append(text, ",", text->size > start);
  lm_append(text, name.text, name.size);
}

static lm_cell list_columns(lm_buffer *text, lm_cell conflicts) {
  size_t start = text->size;
  lm_cell last = LM_NULL;
  for (lm_conflict entry; lm_conflict_next(&conflicts, &entry); last = entry.column)
    if (!lm_same_text(entry.column, last))
      append_name(text, start, entry.column);
  return lm_text_since(text, start);
}

bool lm_takes_part(lm_cell source, lm_cell conflicts) {
  for (lm_conflict entry; lm_conflict_next(&conflicts, &entry);)
    if (lm_same_text(entry.source, source))
      return true;
  return false;
}

lm_status lm_parties_run(lm_step *step, lm_batch *batch, lm_error *err) {
  const lm_parties *parties = (const lm_parties *)step;
  const lm_cell *conflicts = batch->columns[parties->conflicts].cells;
  lm_cell *columns = lm_batch_add(batch, LM_TEXT), *sources = lm_batch_add(batch, LM_TEXT);
  if (!columns || !sources)
    return lm_no_memory(err);
  lm_buffer text = {.arena = lm_batch_arena(batch)};
  for (size_t row = 0; row < batch->rows; row++) {
    columns[row] = list_columns(&text, conflicts[row]);
    size_t start = text.size;
    for (size_t i = 0; i < parties->source_count; i++)
      if (lm_takes_part(parties->sources[i], conflicts[row]))
        append_name(&text, start, parties->sources[i]);
    sources[row] = lm_text_since(&text, start);
  }
  return text.failed ? lm_no_memory(err) : LM_OK;
}
