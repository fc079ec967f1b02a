#include "hook/results.h"

#include "value/convert.h"

static void resize(lm_buffer *buffer, size_t size) {
  char *room = size > buffer->size ? lm_buffer_room(buffer, size - buffer->size) : NULL;
  if (room)
    memset(room, 0, size - buffer->size);
  if (!buffer->failed)
    buffer->size = size;
}

void lm_results_resize(lm_results *results, size_t rows) {
  resize(&results->cells, rows * sizeof(lm_cell));
  resize(&results->types, rows);
}

static bool tag(lm_arena *arena, lm_type type, lm_cell *cell) {
  char *tagged = lm_reserve(arena, 1 + cell->size);
  if (!tagged)
    return false;
  tagged[0] = (char)type;
  memcpy(tagged + 1, lm_is_fixed(type) ? (const char *)&cell->number : cell->text, cell->size);
  *cell = lm_text(tagged, 1 + cell->size);
  lm_commit(arena, tagged + cell->size);
  return true;
}

static lm_result untag(lm_type type, lm_cell cell) {
  if (type != LM_BYTES)
    return (lm_result){type, cell};
  type = (lm_type)cell.text[0];
  return (lm_result){type, lm_is_fixed(type) ? lm_number((int64_t)lm_load64(cell.text + 1))
                                             : lm_text(cell.text + 1, cell.size - 1)};
}

lm_status lm_results_add(lm_results *results, lm_type otherwise, lm_batch *batch, lm_error *err) {
  lm_results_resize(results, batch->rows + 1); /* So that a column of no rows has cells too. */
  if (results->cells.failed || results->types.failed)
    return lm_no_memory(err);
  lm_cell *cells = (lm_cell *)(void *)results->cells.bytes;
  const char *types = results->types.bytes;
  unsigned seen = 0;
  for (size_t row = 0; row < batch->rows; row++)
    seen |= (unsigned)(cells[row].size != 0) << types[row];
  lm_type type = seen ? (lm_type)__builtin_ctz(seen) : otherwise;
  if (seen & (seen - 1)) {
    type = LM_BYTES;
    for (size_t row = 0; row < batch->rows; row++)
      if (cells[row].size && !tag(lm_batch_arena(batch), (lm_type)types[row], &cells[row]))
        return lm_no_memory(err);
  }
  return lm_batch_share(batch, (lm_column){type, cells}, err);
}

lm_type lm_results_type(lm_column column, size_t rows) {
  lm_type common = LM_ANY_TYPE;
  for (size_t row = 0; row < rows && common != column.type; row++) {
    if (column.cells[row].size) {
      lm_type own = untag(column.type, column.cells[row]).type;
      common = common == LM_ANY_TYPE ? own : lm_common_type(common, own);
    }
  }
  return common;
}

static lm_status add_converted(lm_batch *batch, lm_column from, lm_type type, const lm_zone *zone,
                               lm_error *err) {
  if (from.type == type)
    return lm_batch_share(batch, from, err);
  lm_cell *cells = lm_batch_add(batch, type);
  if (!cells)
    return lm_no_memory(err);
  memset(cells, 0, batch->rows * sizeof *cells);
  for (size_t row = 0; from.cells && row < batch->rows; row++) {
    if (!from.cells[row].size)
      continue;
    lm_result result = untag(from.type, from.cells[row]);
    lm_cell cell;
    const char *reason =
        lm_convert(lm_batch_arena(batch), zone, result.type, result.cell, type, &cell);
    if (reason)
      LM_TRY(lm_batch_fault(batch, row, LM_NO_SLOT, reason, err));
    else
      cells[row] = cell;
  }
  return LM_OK;
}

lm_status lm_unify_run(lm_step *step, lm_batch *batch, lm_error *err) {
  const lm_unify *unify = (const lm_unify *)step;
  size_t width = batch->width;
  const lm_column *columns = lm_batch_restart(batch, batch->rows);
  for (size_t slot = 0; slot < unify->first; slot++)
    LM_TRY(lm_batch_share(batch, columns[slot], err));
  for (size_t i = 0, slot = unify->first; i < unify->count; i++, slot++) {
    lm_column from = slot < width ? columns[slot] : (lm_column){LM_ANY_TYPE, NULL};
    LM_TRY(add_converted(batch, from, unify->types[i], unify->zone, err));
  }
  return LM_OK;
}
