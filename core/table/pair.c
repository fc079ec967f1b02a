#include "table/pair.h"

#include "value/units.h"

/* The cells of some units, counting a unit that is no coarser; or NULL. */
static const lm_cell *refined(lm_batch *batch, lm_units units, int scale) {
  if (units.stride && units.scale == scale)
    return units.cells;
  lm_cell zero = lm_number(0), *cells = lm_alloc(lm_batch_arena(batch), batch->rows, sizeof *cells);
  size_t count = units.stride ? batch->rows : 1;
  if (!cells || lm_units_add(units, (lm_units){&zero, 0, scale}, count, cells) < 0)
    return NULL;
  if (!units.stride)
    lm_fill(cells, batch->rows, cells[0]);
  return cells;
}

static bool align(lm_batch *batch, lm_column pair[2]) {
  lm_units units[2];
  for (size_t i = 0; i < 2; i++)
    if (!lm_units_read(lm_batch_arena(batch), pair[i].type, pair[i].cells, batch->rows, &units[i]))
      return false;
  int scale = units[units[1].scale > units[0].scale].scale;
  for (size_t i = 0; i < 2; i++)
    pair[i] = (lm_column){LM_UNSPELLED(scale), refined(batch, units[i], scale)};
  return pair[0].cells && pair[1].cells;
}

lm_status lm_batch_pair(lm_batch *batch, size_t first, size_t second, lm_column out[2],
                        lm_error *err) {
  out[0] = batch->columns[first];
  out[1] = batch->columns[second];
  bool are_decimals =
      lm_spelled_type(out[0].type) == LM_NUMERIC && lm_spelled_type(out[1].type) == LM_NUMERIC;
  if (are_decimals && (out[0].type != LM_NUMERIC || out[1].type != LM_NUMERIC) && align(batch, out))
    return LM_OK;
  LM_TRY(lm_batch_spell(batch, lm_slot_bit(first) | lm_slot_bit(second), err));
  out[0] = batch->columns[first];
  out[1] = batch->columns[second];
  return LM_OK;
}
