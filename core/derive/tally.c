#include "derive/tally.h"

#include "derive/cells.h"
#include "derive/tuple.h"
#include "table/coding.h"
#include "value/figures.h"

lm_group_tally *lm_group_tally_new(const lm_grouping *grouping, size_t capacity, bool copies) {
  lm_group_tally *tally = lm_shared_new(sizeof *tally, NULL);
  if (!tally)
    return NULL;
  lm_arena *arena = &tally->head.shared.arena;
  tally->grouping = grouping;
  tally->keeper = (lm_keeper){.arena = arena, .copies = copies, .reuses = copies};
  tally->groups = (lm_group_records){&tally->keeper, capacity, .width = grouping->count};
  if ((tally->types = lm_alloc_zeros(arena, grouping->count, sizeof *tally->types)))
    return tally;
  lm_release(tally);
  return NULL;
}

/* The tuples of the batch's first rows, or with a coding those of its codes; or NULL. */
static const lm_cell *tuples_of(const lm_grouping *grouping, lm_batch *batch,
                                const lm_coding *coding, size_t rows) {
  size_t width = grouping->by.count;
  lm_column *columns = lm_alloc(lm_batch_arena(batch), width, sizeof *columns);
  for (size_t i = 0; columns && i < width; i++) {
    const lm_cell *cells = batch->columns[grouping->by.at[i]].cells;
    if (coding && !(cells = lm_coding_entries(batch, coding, cells)))
      return NULL;
    columns[i] = (lm_column){grouping->by_types[i], cells};
  }
  return columns ? lm_tuples_pack(lm_batch_arena(batch), columns, width, rows) : NULL;
}

/* Gives each of those its group's partials. False without memory. */
static bool find_groups(lm_group_tally *tally, lm_batch *batch, const lm_coding *coding,
                        size_t rows, lm_partial **groups) {
  const lm_cell *tuples = tuples_of(tally->grouping, batch, coding, rows);
  if (!tuples)
    return false;
  return tally->grouping->is_sorted
             ? lm_group_records_list(&tally->groups, tuples, rows, groups)
             : lm_group_records_find(&tally->groups, lm_batch_arena(batch), tuples, rows, groups);
}

/* The same for all rows, by way of their codes if they have any. */
static bool place_rows(lm_group_tally *tally, lm_batch *batch, lm_partial **groups) {
  lm_coding coding;
  if (!lm_coding_find(batch, tally->grouping->by_set, &coding))
    return find_groups(tally, batch, NULL, batch->rows, groups);
  lm_partial **by_code = lm_alloc(lm_batch_arena(batch), coding.count, sizeof(lm_partial *));
  if (!by_code || !find_groups(tally, batch, &coding, coding.count, by_code))
    return false;
  for (size_t row = 0; row < coding.rows; row++)
    groups[row] = by_code[coding.codes[row]];
  return true;
}

/* An aggregate that keeps cells keeps them unspelled for as long as all have had one type. */
static lm_status agree_on_type(lm_group_tally *tally, lm_aggregate one, size_t place, size_t groups,
                               lm_batch *batch, lm_error *err) {
  LM_TRY(lm_batch_leave_figures(batch, lm_slot_bit(one.slot), err));
  lm_type kept = tally->types[place], given = batch->columns[one.slot].type;
  bool keeps_cells = one.aggregation != LM_AGGREGATE_LIST && one.aggregation != LM_AGGREGATE_JOIN;
  if (!keeps_cells || (groups && kept != given))
    LM_TRY(lm_batch_spell(batch, lm_slot_bit(one.slot), err));
  given = batch->columns[one.slot].type;
  tally->types[place] = given + (one.aggregation == LM_AGGREGATE_LIST ? LM_LIST : 0);
  for (size_t group = 0; lm_is_unspelled(kept) && kept != given && group < groups; group++)
    if (lm_partial_spell(one.aggregation, lm_group_records_partials(&tally->groups, group) + place,
                         kept, &tally->keeper))
      return lm_no_memory(err);
  return LM_OK;
}

/* Figures are slow to spell. So an extreme of one group is given a new slot, with few of them. */
static lm_status leave_contenders(lm_aggregate *one, lm_batch *batch, lm_error *err) {
  lm_column column = batch->columns[one->slot];
  bool largest = one->aggregation == LM_AGGREGATE_MAX;
  if (column.type != LM_FIGURES || !(largest || one->aggregation == LM_AGGREGATE_MIN))
    return LM_OK;
  lm_cell *cells = lm_batch_add(batch, LM_FIGURES);
  if (!cells)
    return lm_no_memory(err);
  lm_figures_contenders(column.cells, batch->rows, largest, cells);
  one->slot = batch->width - 1;
  return LM_OK;
}

static bool are_of_one_group(lm_slots by, const lm_batch *batch) {
  for (size_t i = 0; i < by.count; i++)
    if (!lm_is_constant(batch->columns[by.at[i]].cells, batch->rows))
      return false;
  return batch->rows > 0;
}

lm_status lm_group_tally_take(lm_group_tally *tally, lm_batch *batch, lm_error *err) {
  lm_partial **groups = lm_alloc(lm_batch_arena(batch), batch->rows, sizeof(lm_partial *));
  size_t earlier = tally->groups.count;
  bool are_one = are_of_one_group(tally->grouping->by, batch);
  if (!groups ||
      !(are_one ? find_groups(tally, batch, NULL, 1, groups) : place_rows(tally, batch, groups)))
    return lm_no_memory(err);
  tally->rows += batch->rows;
  for (size_t i = 0; i < tally->grouping->count; i++) {
    lm_aggregate one = tally->grouping->aggregates[i];
    if (are_one)
      LM_TRY(leave_contenders(&one, batch, err));
    if (one.aggregation == LM_AGGREGATE_SUM)
      tally->types[i] = LM_NUMERIC;
    else
      LM_TRY(agree_on_type(tally, one, i, earlier, batch, err));
    const char *reason =
        lm_partials_take(one.aggregation, groups, are_one, i, batch, one.slot, &tally->keeper);
    LM_TRY(lm_derive_check(one.label, reason, err));
  }
  return LM_OK;
}

lm_status lm_group_tally_give(lm_group_tally *tally, lm_batch *batch, lm_error *err) {
  LM_TRY(lm_batch_hold(batch, tally, err));
  lm_batch_restart(batch, tally->groups.count);
  lm_cell *cells = lm_alloc(lm_batch_arena(batch), batch->rows, sizeof *cells);
  if (!cells)
    return lm_no_memory(err);
  lm_group_records_tuples(&tally->groups, cells);
  LM_TRY(lm_tuples_unpack(cells, tally->grouping->by_types, tally->grouping->by.count, batch, err));
  for (size_t i = 0; i < tally->grouping->count; i++) {
    lm_aggregate one = tally->grouping->aggregates[i];
    if (!(cells = lm_batch_add(batch, tally->types[i])))
      return lm_no_memory(err);
    const char *reason = NULL;
    for (size_t group = 0; group < batch->rows && !reason; group++)
      reason =
          lm_partial_result(one.aggregation, lm_group_records_partials(&tally->groups, group) + i,
                            tally->keeper.arena, &cells[group]);
    LM_TRY(lm_derive_check(one.label, reason, err));
  }
  return LM_OK;
}
