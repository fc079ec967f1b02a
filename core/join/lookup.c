#include "join/lookup.h"

#include "value/conflicts.h"

/* Lists the rows of `found`, column by column, in `arena`. */
static lm_status spell(const lm_lookup *lookup, lm_batch *found, lm_arena *arena, lm_cell *out,
                       lm_error *err) {
  lm_buffer listing = {.arena = lm_batch_arena(found)};
  for (size_t slot = 0; slot < lookup->name_count; slot++) {
    lm_column column = found->columns[slot];
    for (size_t row = 0; row < found->rows; row++)
      lm_conflict_append(&listing, column.type,
                         (lm_conflict){lookup->names[slot], lookup->source, column.cells[row]});
  }
  *out =
      lm_text(lm_arena_copy(arena, listing.size ? listing.bytes : "", listing.size), listing.size);
  return out->text && !listing.failed ? LM_OK : lm_no_memory(err);
}

static lm_status list_rows(const lm_lookup *lookup, lm_matches matches, lm_arena *arena,
                           lm_cell *out, lm_error *err) {
  lm_batch *found = lm_batch_new(matches.count);
  if (!found)
    return lm_no_memory(err);
  lm_status status = lm_index_unpack(lookup->step.uses, matches.rows, found, err);
  if (status == LM_OK)
    status = spell(lookup, found, arena, out, err);
  lm_release(found);
  return status;
}

lm_status lm_lookup_prepare(lm_lookup *lookup, lm_error *err) {
  const lm_index *index = lookup->step.uses;
  lm_arena *arena = &lookup->step.shared.arena;
  if (index->ranges || index->most < 2)
    return LM_OK;
  if (!(lookup->listings = lm_alloc(arena, index->heap->count, sizeof(lm_cell))))
    return lm_no_memory(err);
  for (size_t group = 0; group < index->group_count; group++) {
    lm_matches members = lm_index_group(index, group);
    if (members.count > 1)
      LM_TRY(list_rows(lookup, members, arena, &lookup->listings[members.rows[0]], err));
  }
  return LM_OK;
}

static bool was_sought(const lm_lookup *lookup, const lm_batch *batch, size_t row) {
  for (size_t i = 0; i < lookup->sought.count; i++)
    if (!batch->columns[lookup->sought.at[i]].cells[row].size)
      return false;
  return true;
}

lm_status lm_lookup_run(lm_step *step, lm_batch *batch, lm_error *err) {
  const lm_lookup *lookup = (const lm_lookup *)step;
  const lm_cell *matches = batch->columns[lookup->matches].cells;
  size_t count = batch->rows;
  uint32_t *rows = lm_alloc(lm_batch_arena(batch), count, sizeof *rows);
  if (!rows)
    return lm_no_memory(err);
  for (size_t row = 0; row < count; row++) {
    lm_matches found = lm_cell_matches(matches[row]);
    rows[row] = found.count == 1 ? found.rows[0] : LM_NO_ROW;
  }
  LM_TRY(lm_index_unpack(step->uses, rows, batch, err));
  lm_cell *listings = lm_batch_add(batch, LM_CONFLICTS), *counts = lm_batch_add(batch, LM_BIGINT);
  if (!listings || !counts)
    return lm_no_memory(err);
  for (size_t row = 0; row < count; row++) {
    lm_matches found = lm_cell_matches(matches[row]);
    bool sought = found.count || was_sought(lookup, batch, row);
    counts[row] = sought ? lm_number((int64_t)found.count) : LM_NULL;
    listings[row] = found.count > 1 && lookup->listings ? lookup->listings[found.rows[0]] : LM_NULL;
    if (found.count > 1 && !lookup->listings)
      LM_TRY(list_rows(lookup, found, lm_batch_arena(batch), &listings[row], err));
  }
  return lm_batch_hold(batch, step, err);
}
