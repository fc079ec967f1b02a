#include "sql/scalars.h"

#include "value/text.h"

/* The first tiles have one row more than the others. */
static const char *tile(lm_arena *arena, const lm_cell *arguments, lm_cell *out) {
  (void)arena;
  int64_t row = arguments[0].number - 1, rows = arguments[1].number, tiles = arguments[2].number;
  int64_t size = rows / tiles, larger = rows % tiles;
  *out = lm_number(1 + (row < larger * (size + 1) ? row / (size + 1) : (row - larger) / size));
  return NULL;
}

const lm_scalar_function lm_scalar_functions[] = {{"tile", 3, LM_BIGINT, tile}, {0}};

lm_status lm_scalar_run(lm_step *step, lm_batch *batch, lm_error *err) {
  const lm_scalar *self = (const lm_scalar *)step;
  lm_scalar_cell *apply = self->function->apply;
  const lm_cell *columns[LM_MOST_ARGUMENTS];
  for (size_t i = 0; i < LM_MOST_ARGUMENTS; i++)
    columns[i] = batch->columns[self->slots.at[lm_min(i, self->slots.count - 1)]].cells;
  lm_cell *cells = lm_batch_add(batch, self->function->type);
  const char *reason = cells ? NULL : lm_out_of_memory;
  for (size_t row = 0, rows = batch->rows; row < rows && !reason; row++) {
    lm_cell arguments[] = {columns[0][row], columns[1][row], columns[2][row]};
    cells[row] = LM_NULL;
    if (arguments[0].size && arguments[1].size && arguments[2].size)
      reason = apply(lm_batch_arena(batch), arguments, &cells[row]);
  }
  if (reason == lm_out_of_memory)
    return lm_no_memory(err);
  return reason ? lm_fail(err, LM_EINPUT, "sql: a result %s", reason) : LM_OK;
}
