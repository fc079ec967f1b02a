#include "table/batch.h"

#include "table/coding.h"
#include "value/figures.h"
#include "value/text.h"

enum { MOST_SHED = 150000 };

static void release_held(void *object) {
  lm_release_all(&((lm_batch *)object)->held);
}

lm_batch *lm_batch_new(size_t rows) {
  lm_batch *batch = lm_shared_new(sizeof *batch, release_held);
  if (batch) {
    batch->rows = rows;
    batch->faults.arena = batch->held.arena = batch->codings.arena = lm_batch_arena(batch);
  }
  return batch;
}

static bool append_column(lm_batch *batch, lm_column column) {
  if (batch->width == batch->capacity) {
    size_t capacity = lm_max(32, batch->capacity * 2);
    lm_column *columns = lm_alloc(lm_batch_arena(batch), capacity, sizeof *columns);
    if (!columns)
      return false;
    if (batch->width)
      memcpy(columns, batch->columns, batch->width * sizeof *columns);
    batch->columns = columns;
    batch->capacity = capacity;
  }
  batch->columns[batch->width++] = column;
  batch->has_unspelled |= column.type >= LM_FIGURES;
  return true;
}

lm_cell *lm_batch_add(lm_batch *batch, lm_type type) {
  lm_cell *cells = lm_alloc(lm_batch_arena(batch), batch->rows, sizeof *cells);
  return cells && append_column(batch, (lm_column){type, cells}) ? cells : NULL;
}

lm_cell **lm_batch_add_several(lm_batch *batch, lm_type type, size_t count) {
  lm_cell **columns = lm_alloc(lm_batch_arena(batch), count, sizeof(lm_cell *));
  for (size_t i = 0; columns && i < count; i++)
    if (!(columns[i] = lm_batch_add(batch, type)))
      return NULL;
  return columns;
}

lm_status lm_batch_share(lm_batch *batch, lm_column column, lm_error *err) {
  return append_column(batch, column) ? LM_OK : lm_no_memory(err);
}

const lm_column *lm_batch_restart(lm_batch *batch, size_t rows) {
  const lm_column *earlier = batch->columns;
  batch->columns = NULL;
  batch->width = batch->capacity = 0;
  batch->has_unspelled = false;
  batch->rows = rows;
  return earlier;
}

/* Where cores share no cache, writing cell by cell to memory that another has read is slow. So the
 * memory that the steps worked in stays with their thread, and only the copy travels. */
void lm_batch_shed(lm_batch *batch) {
  lm_batch_restart(batch, batch->rows);
  lm_arena kept = {0};
  if (batch->faults.size || batch->bytes.size > MOST_SHED || batch->shared.owners > 1)
    return;
  const char *copy = lm_arena_copy(&kept, batch->bytes.text, batch->bytes.size);
  if (!copy)
    return;
  release_held(batch);
  lm_arena_free(lm_batch_arena(batch));
  batch->shared.arena = kept;
  batch->bytes.text = copy;
  batch->payload = NULL;
  batch->faults = batch->held = batch->codings = (lm_buffer){.arena = lm_batch_arena(batch)};
}

lm_status lm_batch_gather(lm_batch *batch, lm_column column, const uint32_t *rows, lm_error *err) {
  lm_cell *cells = lm_batch_add(batch, column.type);
  if (!cells)
    return lm_no_memory(err);
  for (size_t i = 0, count = batch->rows; i < count; i++)
    cells[i] = rows[i] == LM_NO_ROW ? LM_NULL : column.cells[rows[i]];
  return LM_OK;
}

lm_status lm_batch_take(lm_batch *batch, const uint32_t *rows, size_t count, lm_error *err) {
  size_t width = batch->width, before = batch->rows;
  const lm_column *columns = lm_batch_restart(batch, count);
  for (size_t slot = 0; slot < width; slot++) {
    LM_TRY(lm_batch_gather(batch, columns[slot], rows, err));
    lm_coding_follow(batch, columns[slot].cells, before, rows);
  }
  return LM_OK;
}

lm_status lm_batch_leave_figures(lm_batch *batch, lm_slot_set slots, lm_error *err) {
  lm_arena *arena = lm_batch_arena(batch);
  for (size_t slot = 0, rows = batch->rows; batch->has_unspelled && slot < batch->width; slot++) {
    lm_column column = batch->columns[slot];
    if (column.type != LM_FIGURES || !(slots & lm_slot_bit(slot)))
      continue;
    lm_cell *cells = lm_alloc(arena, rows, sizeof *cells);
    /* Spelling drops a constant's last zeros, which products would have no room for. */
    bool may_count = cells && !lm_is_constant(column.cells, rows);
    int scale = may_count ? lm_figures_as_units(column.cells, rows, cells) : -1;
    if (!cells || (scale < 0 && !lm_figures_spell(arena, column.cells, rows, cells)))
      return lm_no_memory(err);
    batch->columns[slot] = (lm_column){scale < 0 ? LM_NUMERIC : LM_UNSPELLED(scale), cells};
  }
  return LM_OK;
}

lm_status lm_batch_spell(lm_batch *batch, lm_slot_set slots, lm_error *err) {
  LM_TRY(lm_batch_leave_figures(batch, slots, err));
  lm_arena *arena = lm_batch_arena(batch);
  for (size_t slot = 0; batch->has_unspelled && slot < batch->width; slot++) {
    lm_column column = batch->columns[slot];
    if (!lm_is_unspelled(column.type) || !(slots & lm_slot_bit(slot)))
      continue;
    lm_cell *cells = lm_alloc(arena, batch->rows, sizeof *cells);
    if (!cells ||
        !lm_units_spell(arena, column.cells, lm_scale_of(column.type), batch->rows, cells))
      return lm_no_memory(err);
    batch->columns[slot] = (lm_column){LM_NUMERIC, cells};
  }
  batch->has_unspelled &= slots != LM_ALL_SLOTS;
  return LM_OK;
}

lm_status lm_batch_hold(lm_batch *batch, void *object, lm_error *err) {
  return lm_hold(&batch->held, object) ? LM_OK : lm_no_memory(err);
}

lm_status lm_batch_fault(lm_batch *batch, size_t row, size_t slot, const char *reason,
                         lm_error *err) {
  if (reason == lm_out_of_memory)
    return lm_no_memory(err);
  LM_TRY(lm_batch_spell(batch, LM_ALL_SLOTS, err));
  lm_fault fault = {.columns = batch->columns, .width = batch->width, .row = row, .slot = slot};
  fault.reason = lm_arena_copy(lm_batch_arena(batch), reason, strlen(reason));
  if (fault.reason)
    lm_append(&batch->faults, &fault, sizeof fault);
  return fault.reason && !batch->faults.failed ? LM_OK : lm_no_memory(err);
}
