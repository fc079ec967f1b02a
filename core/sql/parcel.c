#include "sql/parcel.h"

#include "value/list.h"

lm_status lm_wrap_run(lm_step *step, lm_batch *batch, lm_error *err) {
  const lm_wrap *self = (const lm_wrap *)step;
  lm_cell *parcels = lm_batch_add(batch, LM_BYTES);
  const lm_column *columns = batch->columns;
  const lm_cell *keys = columns[self->key].cells;
  size_t rows = batch->rows, count = self->slots.count, room = 0;
  for (size_t row = 0; row < rows; row++)
    room += keys[row].size + count * LM_VARINT_MAX + sizeof(uint32_t);
  for (size_t i = 0; i < count; i++)
    for (size_t row = 0; row < rows; row++)
      room += columns[self->slots.at[i]].cells[row].size;
  char *to = lm_alloc(lm_batch_arena(batch), room, 1);
  if (!parcels || !to)
    return lm_no_memory(err);
  for (size_t row = 0; row < rows; row++) {
    char *start = to;
    to = lm_copy(to, lm_readable(keys[row]), keys[row].size);
    for (const size_t *slot = self->slots.at; slot < self->slots.at + count; slot++)
      to = lm_put_item(to, lm_is_fixed(columns[*slot].type), columns[*slot].cells[row]);
    lm_store32(to, (uint32_t)keys[row].size);
    parcels[row] = lm_text_until(start, to += sizeof(uint32_t));
    if (parcels[row].size > LM_MAX_CELL)
      return lm_fail(err, LM_EINPUT, "sql: a row is longer than 64 MiB");
  }
  return LM_OK;
}

lm_status lm_unwrap_run(lm_step *step, lm_batch *batch, lm_error *err) {
  const lm_unwrap *self = (const lm_unwrap *)step;
  const char **next = lm_alloc(lm_batch_arena(batch), batch->rows, sizeof *next);
  if (!next)
    return lm_no_memory(err);
  for (size_t row = 0; row < batch->rows; row++) {
    lm_cell parcel = batch->columns[self->slot].cells[row];
    next[row] =
        parcel.size ? parcel.text + lm_load32(parcel.text + parcel.size - sizeof(uint32_t)) : NULL;
  }
  for (size_t i = 0; i < self->count; i++) {
    lm_cell *cells = lm_batch_add(batch, self->types[i]);
    if (!cells)
      return lm_no_memory(err);
    for (size_t row = 0; row < batch->rows; row++) {
      lm_cell cell = LM_NULL;
      next[row] = next[row] ? lm_get_item(next[row], lm_is_fixed(self->types[i]), &cell) : NULL;
      cells[row] = cell.size ? cell : LM_NULL;
    }
  }
  return LM_OK;
}
