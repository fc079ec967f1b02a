#include "report/totals.h"

typedef struct {
  const lm_groups *groups;
  lm_column column;
  lm_arena *arena;
  const char *reason; /* Of the first sum that failed. */
} adder;

/* What one source says of one key. */
typedef struct {
  bool has_row;
  lm_cell first; /* Its first value that is not null. */
} claim;

static void add(adder *work, lm_sum *sum, lm_cell cell) {
  if (cell.size && !work->reason)
    work->reason = lm_sum_add(sum, work->arena, work->column.type, cell);
}

/* Totals the rows of `source` from `*row` on, and moves past them. */
static claim take_rows(adder *work, lm_totals *totals, size_t source, size_t *row, size_t end) {
  claim taken = {false, LM_NULL};
  for (; *row < end && lm_source_of(work->groups, *row) <= source; ++*row) {
    if (lm_source_of(work->groups, *row) < source)
      continue;
    lm_cell cell = work->column.cells[*row];
    add(work, &totals->own[LM_PART_TOTAL], cell);
    if (taken.first.size)
      add(work, &totals->own[LM_PART_DUPLICATES], cell);
    else
      taken = (claim){true, cell};
  }
  return taken;
}

static lm_part part_for(claim base, claim own, bool disputed) {
  if (!own.has_row || !base.has_row)
    return own.has_row ? LM_PART_EXTRA : LM_PART_MISSING;
  if (!own.first.size || !base.first.size)
    return LM_PART_EMPTY;
  return disputed ? LM_PART_CONFLICTS : LM_PART_ACCEPTED;
}

const char *lm_add_totals(lm_totals *totals, const size_t *holders, size_t holder_count,
                          const lm_groups *groups, lm_column column, lm_arena *arena) {
  adder work = {groups, column, arena, NULL};
  for (size_t group = 0; group < groups->count; group++) {
    size_t row = groups->starts[group], end = lm_fused_row(groups, group);
    claim base = take_rows(&work, &totals[holders[0]], holders[0], &row, end);
    for (size_t i = 1; i < holder_count; i++) {
      lm_totals *sums = &totals[holders[i]];
      claim own = take_rows(&work, sums, holders[i], &row, end);
      if (own.first.size && base.first.size && lm_same(column.type, own.first, base.first))
        continue;
      lm_part part = part_for(base, own, groups->disputed[group]);
      add(&work, &sums->own[part], own.first);
      add(&work, &sums->base[part], base.first);
    }
  }
  return work.reason;
}
