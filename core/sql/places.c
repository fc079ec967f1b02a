#include "sql/places.h"

#include "value/order.h"

/* The first of the `count` cells that is above `bound`. */
static size_t first_past(const lm_cell *cells, size_t count, lm_cell bound) {
  size_t at = lm_count_before(cells, count, bound);
  while (at < count && lm_same_text(cells[at], bound))
    at++;
  return at;
}

lm_status lm_places_run(lm_step *step, lm_batch *batch, lm_error *err) {
  const lm_batch *chunks = step->uses;
  const lm_cell *names = chunks->columns[LM_CHUNKS_NAME].cells;
  const lm_cell *ids = batch->columns[((const lm_places *)step)->slot].cells;
  lm_cell *places = lm_batch_add(batch, LM_BIGINT);
  if (!places)
    return lm_no_memory(err);
  for (size_t row = 0, rows = batch->rows; row < rows;) {
    size_t next = first_past(names, chunks->rows, ids[row]), end = row + 1;
    if (!next)
      return lm_fail(err, LM_EIO, "a row lies before its table's first chunk");
    /* A bundle may run backwards, so the ids need not rise from one chunk to the next. */
    while (end < rows &&
           (ids[end].text == ids[row].text ||
            first_past(names + next - 1, lm_min(2, chunks->rows + 1 - next), ids[end]) == 1))
      end++;
    for (int64_t place = chunks->columns[LM_CHUNKS_BEFORE].cells[next - 1].number; row < end;)
      places[row++] = lm_number(++place);
  }
  return LM_OK;
}
