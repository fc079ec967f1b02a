#include "derive/aggregate.h"

#include "value/list.h"
#include "value/order.h"
#include "value/text.h"
#include "value/units.h"

/* Some rows of one column, on their way into one aggregate. */
typedef struct {
  lm_partial *const *groups;
  size_t place;
  lm_type type;
  const lm_cell *cells;
  size_t rows;
  lm_keeper *keeper;
} intake;

static lm_sum *rest_of(lm_partial *sum, lm_keeper *keeper) {
  if (!sum->rest) {
    sum->rest = lm_alloc_zeros(keeper->arena, 1, sizeof *sum->rest);
    keeper->bytes += sizeof *sum->rest;
  }
  return sum->rest;
}

/* For a number with another scale than the sum's, or one that overflows it. */
static const char *add_slowly(lm_partial *sum, lm_scaled number, lm_keeper *keeper) {
  lm_scaled total = {sum->units, sum->scale};
  if (lm_scaled_add(&total, number) && total.units == (int64_t)total.units) {
    sum->units = (int64_t)total.units;
    sum->scale = total.scale;
    return NULL;
  }
  lm_scaled before = {sum->units, sum->scale};
  sum->units = (int64_t)number.units;
  sum->scale = number.scale;
  return rest_of(sum, keeper) ? lm_sum_add_scaled(sum->rest, keeper->arena, before)
                              : lm_out_of_memory;
}

static const char *take_units(intake in, lm_units units) {
  const char *reason = NULL;
  for (size_t row = 0; row < in.rows && !reason; row++) {
    lm_partial *sum = in.groups[row] + in.place;
    int64_t total, count = lm_number_or(lm_units_at(units, row), 0);
    sum->summed |= lm_units_at(units, row).size != 0;
    if (__builtin_expect(__builtin_add_overflow(sum->units, count, &total) |
                             ((sum->scale != units.scale) & (sum->units != 0)),
                         0)) {
      reason = add_slowly(sum, (lm_scaled){count, units.scale}, in.keeper);
    } else {
      sum->units = total;
      sum->scale = units.scale;
    }
  }
  return reason;
}

static const char *take_long_decimals(intake in) {
  const char *reason = NULL;
  for (size_t row = 0; row < in.rows && !reason; row++) {
    lm_partial *sum = in.groups[row] + in.place;
    if (!in.cells[row].size)
      continue;
    sum->summed = true;
    reason = rest_of(sum, in.keeper)
                 ? lm_sum_add(sum->rest, in.keeper->arena, LM_NUMERIC, in.cells[row])
                 : lm_out_of_memory;
  }
  return reason;
}

static const char *take_figures(intake in, bool are_one) {
  const char *reason = NULL;
  for (size_t row = 0, end; row < in.rows && !reason; row = end) {
    lm_partial *sum = in.groups[row] + in.place;
    end = are_one ? in.rows : row + 1;
    const lm_sum *ahead = in.groups[are_one ? row : lm_min(row + 16, in.rows - 1)][in.place].rest;
    __builtin_prefetch(ahead ? ahead->fine : NULL, 1);
    for (size_t at = row; at < end && !sum->summed; at++)
      sum->summed = in.cells[at].size != 0;
    reason = rest_of(sum, in.keeper)
                 ? lm_sum_add_figures(sum->rest, in.keeper->arena, in.cells + row, end - row)
                 : lm_out_of_memory;
  }
  return reason;
}

static const char *take_counts(intake in) {
  for (size_t row = 0; row < in.rows; row++) {
    lm_cell *count = &in.groups[row][in.place].cell;
    *count = lm_number(count->number + lm_number_or(in.cells[row], 0));
  }
  return NULL;
}

static const char *take_any(intake in) {
  const char *reason = NULL;
  for (size_t row = 0; row < in.rows && !reason; row++) {
    lm_cell *kept = &in.groups[row][in.place].cell;
    if (!kept->size && in.cells[row].size)
      reason = lm_keep(in.keeper, in.type, in.cells[row], kept);
  }
  return reason;
}

/* A copy that may be written over has room for text a little longer. */
static size_t room_for(size_t size) {
  return (size + 15) & ~(size_t)15;
}

/* Sorted rows each lead in turn. Their copies would fill the keeper, and scatter its groups. */
static const char *replace_text(lm_keeper *keeper, lm_cell cell, lm_cell *kept) {
  char *to = (char *)kept->text;
  if (cell.size > room_for(kept->size)) {
    if (!(to = lm_reserve(keeper->arena, room_for(cell.size))))
      return lm_out_of_memory;
    lm_commit(keeper->arena, to + room_for(cell.size));
    keeper->bytes += room_for(cell.size);
  }
  *kept = lm_text(memcpy(to, cell.text, cell.size), cell.size);
  return NULL;
}

static const char *contend(intake in, lm_partial *best, lm_cell cell, uint64_t lead, bool largest) {
  if (!cell.size || (best->cell.size && lead == best->lead &&
                     (lm_same(in.type, cell, best->cell) ||
                      (lm_compare(in.type, cell, best->cell) > 0) != largest)))
    return NULL;
  best->lead = lead;
  if (in.keeper->reuses && !lm_is_fixed(in.type) && in.type != LM_NUMERIC)
    return replace_text(in.keeper, cell, &best->cell);
  return lm_keep(in.keeper, in.type, cell, &best->cell);
}

static inline uint64_t lead_of(lm_type type, lm_cell cell, bool largest) {
  return (lm_rough_order(type, cell) ^ -(uint64_t)!largest) & -(uint64_t)(cell.size != 0);
}

enum { AHEAD = 8 };

LM_ALWAYS_INLINE const char *take_extremes_of(intake in, lm_type type, bool largest) {
  const char *reason = NULL;
  /* It starts at the better end, or sorted rows would each lead in turn. */
  size_t last = in.rows - 1;
  bool backwards =
      in.rows && lead_of(type, in.cells[last], largest) > lead_of(type, in.cells[0], largest);
  for (size_t row = backwards ? last : 0; row < in.rows && !reason;
       row += backwards ? SIZE_MAX : 1) {
    size_t near = backwards ? row - AHEAD : row + AHEAD, far = near + near - row;
    if (far < in.rows) {
      __builtin_prefetch(in.groups[far] + in.place, 1);
      if (type != LM_BIGINT)
        __builtin_prefetch(in.groups[near][in.place].cell.text, 1);
    }
    lm_partial *best = in.groups[row] + in.place;
    lm_cell cell = in.cells[row];
    uint64_t lead = lead_of(type, cell, largest);
    bool is_whole = type != LM_NUMERIC && cell.size <= sizeof lead;
    bool repeats = is_whole & (lead == best->lead) & (cell.size == best->cell.size);
    if ((lead >= best->lead) & !repeats)
      reason = contend(in, best, cell, lead, largest);
  }
  return reason;
}

static const char *take_extremes(intake in, bool largest) {
  if (lm_is_fixed(in.type))
    return take_extremes_of(in, LM_BIGINT, largest);
  return in.type == LM_NUMERIC ? take_extremes_of(in, LM_NUMERIC, largest)
                               : take_extremes_of(in, LM_BYTES, largest);
}

static const char *take_lists(intake in) {
  lm_arena *arena = in.keeper->arena;
  bool fixed = lm_is_fixed(in.type);
  for (size_t row = 0, end = 0; row < in.rows; row = end) {
    size_t most = 0;
    for (; end < in.rows && in.groups[end] == in.groups[row]; end++)
      most += LM_VARINT_MAX + in.cells[end].size;
    char *start = lm_reserve(arena, most), *to = start;
    if (!start)
      return lm_out_of_memory;
    for (size_t item = row; item < end; item++)
      to = in.cells[item].size ? lm_put_item(to, fixed, in.cells[item]) : to;
    if (to - start > LM_MAX_CELL)
      return "is longer than 64 MiB; group by more columns";
    lm_commit(arena, to);
    in.groups[row][in.place].cell = lm_text_until(start, to);
  }
  return NULL;
}

static const char *take_joins(intake in) {
  for (size_t row = 0; row < in.rows; row++)
    in.groups[row][in.place].lead += in.cells[row].size;
  for (size_t row = 0; row < in.rows; row++) {
    lm_partial *joined = in.groups[row] + in.place;
    lm_cell cell = in.cells[row];
    if (joined->lead > LM_MAX_CELL)
      return "is longer than 64 MiB";
    if (!cell.size)
      continue;
    if (!joined->cell.size && !(joined->cell.text = lm_alloc(in.keeper->arena, joined->lead, 1)))
      return lm_out_of_memory;
    memcpy((char *)joined->cell.text + joined->cell.size, cell.text, cell.size);
    joined->cell.size += cell.size;
  }
  return NULL;
}

static bool add_up(intake in, lm_cell *out) {
  int64_t total = 0;
  size_t sizes = 0;
  bool overflows = false;
  for (const lm_cell *cell = in.cells, *end = cell + in.rows; cell < end; cell++) {
    overflows |= __builtin_add_overflow(total, lm_number_or(*cell, 0), &total);
    sizes |= cell->size;
  }
  *out = lm_number_if(total, sizes != 0);
  return !overflows;
}

/* The complement of each number reverses their order. */
static void find_extreme(intake in, bool largest, lm_cell *out) {
  int64_t flip = largest ? 0 : -1, best = INT64_MIN;
  size_t sizes = 0;
  for (const lm_cell *cell = in.cells, *end = cell + in.rows; cell < end; cell++) {
    int64_t own = lm_number_or(*cell, INT64_MIN ^ flip) ^ flip;
    best = own > best ? own : best;
    sizes |= cell->size;
  }
  *out = lm_number_if(best ^ flip, sizes != 0);
}

/* Finds one cell that stands for all the rows of one group, where that is quicker. */
static bool reduce(lm_aggregation aggregation, intake in, lm_cell *out) {
  if (!lm_is_fixed(in.type))
    return false;
  if (aggregation == LM_AGGREGATE_SUM || aggregation == LM_AGGREGATE_COUNT)
    return add_up(in, out);
  if (aggregation != LM_AGGREGATE_MIN && aggregation != LM_AGGREGATE_MAX)
    return false;
  find_extreme(in, aggregation == LM_AGGREGATE_MAX, out);
  return true;
}

const char *lm_partials_take(lm_aggregation aggregation, lm_partial **groups, bool are_one,
                             size_t place, lm_batch *batch, size_t slot, lm_keeper *keeper) {
  lm_column column = batch->columns[slot];
  intake in = {groups, place, column.type, column.cells, batch->rows, keeper};
  if (in.type == LM_FIGURES)
    return take_figures(in, are_one);
  lm_cell reduced;
  if (are_one && reduce(aggregation, in, &reduced))
    in = (intake){groups, place, column.type, &reduced, 1, keeper};
  for (size_t row = 1; are_one && row < in.rows; row++)
    groups[row] = groups[0];
  lm_units units;
  switch (aggregation) {
  case LM_AGGREGATE_SUM:
    return lm_units_read(lm_batch_arena(batch), in.type, in.cells, in.rows, &units)
               ? take_units(in, units)
               : take_long_decimals(in);
  case LM_AGGREGATE_COUNT:
    return take_counts(in);
  case LM_AGGREGATE_ANY:
    return take_any(in);
  case LM_AGGREGATE_LIST:
    return take_lists(in);
  case LM_AGGREGATE_JOIN:
    return take_joins(in);
  default:
    return take_extremes(in, aggregation == LM_AGGREGATE_MAX);
  }
}

const char *lm_partial_spell(lm_aggregation aggregation, lm_partial *partial, lm_type type,
                             lm_keeper *keeper) {
  if (!partial->cell.size)
    return NULL;
  const char *reason = lm_scaled_spell(
      keeper->arena, (lm_scaled){partial->cell.number, lm_scale_of(type)}, &partial->cell);
  if (!reason)
    partial->lead = lead_of(LM_NUMERIC, partial->cell, aggregation == LM_AGGREGATE_MAX);
  return reason;
}

const char *lm_partial_result(lm_aggregation aggregation, const lm_partial *partial,
                              lm_arena *arena, lm_cell *out) {
  *out = aggregation == LM_AGGREGATE_SUM ? LM_NULL : partial->cell;
  if (aggregation != LM_AGGREGATE_SUM || !partial->summed)
    return NULL;
  lm_scaled small = {partial->units, partial->scale};
  if (!partial->rest)
    return lm_scaled_spell(arena, small, out);
  const char *reason = lm_sum_add_scaled(partial->rest, arena, small);
  return reason ? reason : lm_sum_total(partial->rest, arena, out);
}
