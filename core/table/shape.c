#include "table/shape.h"

#include "value/convert.h"
#include "value/units.h"

lm_status lm_select_run(lm_step *step, lm_batch *batch, lm_error *err) {
  lm_slots slots = ((const lm_select *)step)->slots;
  const lm_column *columns = lm_batch_restart(batch, batch->rows);
  for (size_t i = 0; i < slots.count; i++)
    LM_TRY(lm_batch_share(batch, columns[slots.at[i]], err));
  return LM_OK;
}

lm_status lm_constant_run(lm_step *step, lm_batch *batch, lm_error *err) {
  const lm_constant *constant = (const lm_constant *)step;
  lm_cell *cells = lm_batch_add(batch, constant->type);
  if (!cells)
    return lm_no_memory(err);
  lm_fill(cells, batch->rows, constant->value);
  return lm_batch_hold(batch, step, err);
}

const char *lm_cast_cell(const lm_map *map, lm_arena *arena, lm_type from, lm_cell cell,
                         lm_cell *out) {
  return lm_convert(arena, ((const lm_cast *)map)->zone, from, cell, map->type, out);
}

lm_status lm_cast_run(lm_step *step, lm_batch *batch, lm_error *err) {
  const lm_map *map = (const lm_map *)step;
  lm_column from = batch->columns[map->from];
  if (from.type == LM_BIGINT && map->type == LM_NUMERIC)
    return lm_batch_share(batch, (lm_column){LM_UNSPELLED(0), from.cells}, err);
  if (from.type == LM_UNSPELLED(0) && map->type == LM_BIGINT)
    return lm_batch_share(batch, (lm_column){LM_BIGINT, from.cells}, err);
  if (lm_spelled_type(from.type) == map->type)
    return lm_batch_share(batch, from, err);
  LM_TRY(lm_batch_spell(batch, lm_slot_bit(map->from), err));
  return lm_map_run(step, batch, err);
}

lm_status lm_concat_run(lm_step *step, lm_batch *batch, lm_error *err) {
  const lm_concat *concat = (const lm_concat *)step;
  lm_slots slots = concat->slots;
  lm_cell *cells = lm_batch_add(batch, concat->type);
  if (!cells)
    return lm_no_memory(err);
  for (size_t row = 0, rows = batch->rows; row < rows; row++) {
    size_t size = (slots.count - 1) * concat->separator.size;
    cells[row] = LM_NULL;
    for (size_t i = 0; i < slots.count; i++) {
      lm_cell part = batch->columns[slots.at[i]].cells[row];
      cells[row] = part.size ? part : cells[row];
      size += part.size;
    }
    if (!cells[row].size || cells[row].size == size)
      continue;
    char *to = lm_reserve(lm_batch_arena(batch), size);
    if (!to)
      return lm_no_memory(err);
    cells[row] = lm_text(to, size);
    for (size_t i = 0; i < slots.count; i++) {
      lm_cell part = batch->columns[slots.at[i]].cells[row];
      to = i ? lm_copy(to, concat->separator.text, concat->separator.size) : to;
      to = part.size ? lm_copy(to, part.text, part.size) : to;
    }
    lm_commit(lm_batch_arena(batch), to);
  }
  return LM_OK;
}

lm_status lm_count_run(lm_step *step, lm_batch *batch, lm_error *err) {
  (void)err;
  lm_step_count(step, 0, batch->rows);
  return LM_OK;
}

lm_status lm_settle_run(lm_step *step, lm_batch *batch, lm_error *err) {
  const lm_settle *settle = (const lm_settle *)step;
  size_t count, kept = 0;
  lm_fault *faults = lm_batch_faults(batch, &count);
  if (!count || faults[count - 1].tag)
    return LM_OK;
  uint32_t *rows = lm_alloc_zeros(lm_batch_arena(batch), batch->rows, sizeof *rows);
  if (!rows)
    return lm_no_memory(err);
  for (; count && !faults[count - 1].tag; count--) {
    faults[count - 1].tag = settle->tag;
    if (settle->drop || faults[count - 1].slot == LM_NO_SLOT)
      rows[faults[count - 1].row] = LM_NO_ROW;
  }
  for (uint32_t row = 0; row < batch->rows; row++)
    if (rows[row] != LM_NO_ROW)
      rows[kept++] = row;
  lm_step_count(step, 0, batch->rows - kept);
  return kept == batch->rows ? LM_OK : lm_batch_take(batch, rows, kept, err);
}

lm_status lm_shed_run(lm_step *step, lm_batch *batch, lm_error *err) {
  (void)step, (void)err;
  lm_batch_shed(batch);
  return LM_OK;
}
