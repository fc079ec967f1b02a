#include "fuse/overrule.h"

#include "fuse/decisions.h"
#include "value/conflicts.h"

/* `cells` are the added columns, and the row's listing is the last. False without memory. */
static bool overrule_row(const lm_overrule *overrule, lm_batch *batch, lm_decided decided,
                         lm_cell **cells, size_t row) {
  lm_buffer left = {.arena = lm_batch_arena(batch)};
  lm_cell *listing = &cells[overrule->columns.count][row];
  for (size_t i = 0; i < overrule->columns.count && listing->size; i++) {
    lm_disputed cell = {.type = batch->columns[overrule->columns.at[i]].type,
                        .zone = overrule->zone};
    cell.entries = lm_conflict_next_column(listing, &cell.column);
    lm_ruling ruling;
    if (!lm_decisions_rule(decided, cell, left.arena, &ruling))
      return false;
    if (ruling.holds)
      cells[i][row] = ruling.value;
    else
      lm_append(&left, cell.entries.text, cell.entries.size);
  }
  *listing = lm_text_since(&left, 0);
  return !left.failed;
}

lm_status lm_overrule_run(lm_step *step, lm_batch *batch, lm_error *err) {
  const lm_overrule *overrule = (const lm_overrule *)step;
  size_t count = overrule->columns.count;
  lm_cell **cells = lm_alloc(lm_batch_arena(batch), count + 1, sizeof(lm_cell *));
  for (size_t i = 0; i <= count; i++) {
    lm_column from = batch->columns[i < count ? overrule->columns.at[i] : overrule->listing];
    if (!cells || !(cells[i] = lm_batch_add(batch, from.type)))
      return lm_no_memory(err);
    memcpy(cells[i], from.cells, batch->rows * sizeof(lm_cell));
  }
  lm_decided decided = {.all = step->uses};
  for (size_t row = 0; row < batch->rows; row++)
    if (cells[count][row].size &&
        lm_decisions_find(&decided, batch->columns[overrule->id].cells[row]) &&
        !overrule_row(overrule, batch, decided, cells, row))
      return lm_no_memory(err);
  return lm_batch_hold(batch, step->uses, err);
}
