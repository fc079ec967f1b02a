#include "derive/tally.h"

#include "derive/cells.h"
#include "value/list.h"
#include "value/sum.h"
#include "value/text.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

struct lm_group_state {
  lm_type type;
  lm_cell *cells; /* By group. */
  lm_sum *sums;   /* Set only where the cell is `summing`: a lone value needs no arithmetic. */
};

static const char summing[] = "";

lm_group_tally *lm_group_tally_new(const lm_grouping *grouping, size_t capacity, bool copies) {
  lm_group_tally *tally = lm_shared_new(sizeof *tally, NULL);
  if (!tally)
    return NULL;
  lm_arena *arena = &tally->head.shared.arena;
  size_t size = 2;
  while (size < 2 * capacity)
    size *= 2;
  tally->grouping = grouping;
  tally->capacity = capacity;
  tally->copies = copies;
  tally->mask = size - 1;
  tally->entries = lm_alloc_zeros(arena, size, sizeof *tally->entries);
  tally->keys = lm_alloc(arena, capacity, sizeof *tally->keys);
  tally->states = lm_alloc_zeros(arena, grouping->count, sizeof *tally->states);
  bool whole = tally->entries && tally->keys && tally->states;
  for (size_t i = 0; whole && i < grouping->count; i++) {
    lm_group_state *state = &tally->states[i];
    whole = (state->cells = lm_alloc(arena, capacity, sizeof *state->cells)) &&
            (grouping->aggregates[i].aggregation != LM_AGGREGATE_SUM ||
             (state->sums = lm_alloc(arena, capacity, sizeof *state->sums)));
  }
  if (whole)
    return tally;
  lm_release(tally);
  return NULL;
}

/* Sets `*kept` to a cell that lasts as long as the tally needs it. */
static const char *keep(lm_group_tally *tally, lm_type type, lm_cell cell, lm_cell *kept) {
  if (tally->copies && !lm_is_fixed(type)) {
    char *to = lm_reserve(&tally->head.shared.arena, cell.size);
    if (!to)
      return lm_out_of_memory;
    lm_commit(&tally->head.shared.arena, lm_copy(to, cell.text, cell.size));
    tally->bytes += cell.size;
    cell.text = to;
  }
  *kept = cell;
  return NULL;
}

/* The key's entry, or the empty one where it would go. */
static uint64_t *entry_of(const lm_group_tally *tally, lm_cell key, uint32_t hash) {
  for (size_t at = hash;; at++) {
    uint64_t *entry = &tally->entries[at & tally->mask];
    if (!*entry || (*entry >> 32 == hash && lm_same_text(tally->keys[(uint32_t)*entry - 1], key)))
      return entry;
  }
}

/* Past this many groups, what a row needs is asked for ahead. */
enum { CACHED_GROUPS = 4096, AHEAD = 16 };

static void fetch_keys(const lm_group_tally *tally, const uint32_t *hashes, size_t rows) {
  for (size_t row = 0; row < rows; row++) {
    uint32_t group = (uint32_t)tally->entries[hashes[row] & tally->mask];
    __builtin_prefetch(tally->keys[group - (group != 0)].text);
  }
}

/* Gives each row its group's number. False without memory. */
static bool find_groups(lm_group_tally *tally, const lm_cell *keys, size_t rows, uint32_t *groups) {
  size_t all = rows;
  rows = lm_is_constant(keys, all) ? 1 : all;
  for (size_t row = 0; row < rows; row++) {
    groups[row] = (uint32_t)XXH3_64bits(keys[row].text, keys[row].size);
    __builtin_prefetch(&tally->entries[groups[row] & tally->mask]);
  }
  if (tally->groups > CACHED_GROUPS)
    fetch_keys(tally, groups, rows);
  for (size_t row = 0; row < rows; row++) {
    uint64_t *entry = entry_of(tally, keys[row], groups[row]);
    if (!*entry) {
      if (keep(tally, LM_BYTES, keys[row], &tally->keys[tally->groups]))
        return false;
      *entry = (uint64_t)groups[row] << 32 | ++tally->groups;
    }
    groups[row] = (uint32_t)*entry - 1;
  }
  for (size_t row = rows; row < all; row++)
    groups[row] = groups[0];
  return true;
}

/* Some rows of one column, on their way into one aggregate. */
typedef struct {
  lm_group_tally *tally;
  lm_group_state *state;
  const lm_cell *cells;
  const uint32_t *groups;
  size_t rows;
} intake;

static const char *add_to_sum(intake in, size_t group, lm_cell cell) {
  lm_arena *arena = &in.tally->head.shared.arena;
  lm_cell *so_far = &in.state->cells[group];
  lm_sum *sum = &in.state->sums[group];
  if (!so_far->size)
    return keep(in.tally, LM_NUMERIC, cell, so_far);
  if (so_far->text != summing) {
    *sum = (lm_sum){0};
    const char *reason = lm_sum_add(sum, arena, LM_NUMERIC, *so_far);
    if (reason)
      return reason;
    so_far->text = summing;
  }
  return lm_sum_add(sum, arena, LM_NUMERIC, cell);
}

static const char *take_sums(intake in) {
  const char *reason = NULL;
  for (size_t row = 0; row < in.rows && !reason; row++) {
    size_t ahead = lm_min(row + AHEAD, in.rows - 1);
    __builtin_prefetch(&in.state->cells[in.groups[ahead]]);
    __builtin_prefetch(&in.state->sums[in.groups[ahead]].small.scale);
    if (in.cells[row].size)
      reason = add_to_sum(in, in.groups[row], in.cells[row]);
  }
  return reason;
}

static const char *take_counts(intake in) {
  for (size_t row = 0; row < in.rows; row++) {
    lm_cell *count = &in.state->cells[in.groups[row]];
    *count = lm_number(count->number + (in.cells[row].size ? in.cells[row].number : 0));
  }
  return NULL;
}

static const char *take_extremes(intake in, bool largest) {
  lm_type type = in.state->type;
  const char *reason = NULL;
  for (size_t row = 0; row < in.rows && !reason; row++) {
    lm_cell cell = in.cells[row], *best = &in.state->cells[in.groups[row]];
    if (cell.size && (!best->size || (!lm_same(type, cell, *best) &&
                                      (lm_compare(type, cell, *best) > 0) == largest)))
      reason = keep(in.tally, type, cell, best);
  }
  return reason;
}

static const char *take_lists(intake in) {
  lm_arena *arena = &in.tally->head.shared.arena;
  bool fixed = lm_is_fixed(in.state->type);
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
    in.state->cells[in.groups[row]] = lm_text_until(start, to);
  }
  in.state->type += LM_LIST;
  return NULL;
}

static const char *take_column(intake in, lm_aggregation aggregation) {
  switch (aggregation) {
  case LM_AGGREGATE_SUM:
    return take_sums(in);
  case LM_AGGREGATE_COUNT:
    return take_counts(in);
  case LM_AGGREGATE_LIST:
    return take_lists(in);
  default:
    return take_extremes(in, aggregation == LM_AGGREGATE_MAX);
  }
}

lm_status lm_group_tally_take(lm_group_tally *tally, lm_batch *batch, lm_error *err) {
  const lm_grouping *grouping = tally->grouping;
  size_t before = tally->groups, rows = batch->rows;
  uint32_t *groups = lm_alloc(lm_batch_arena(batch), rows, sizeof *groups);
  if (!groups || !find_groups(tally, batch->columns[grouping->key].cells, rows, groups))
    return lm_no_memory(err);
  tally->rows += rows;
  for (size_t i = 0; i < grouping->count; i++) {
    const lm_aggregate *aggregate = &grouping->aggregates[i];
    lm_column column = batch->columns[aggregate->slot];
    intake in = {tally, &tally->states[i], column.cells, groups, rows};
    in.state->type = column.type;
    memset(in.state->cells + before, 0, (tally->groups - before) * sizeof(lm_cell));
    LM_TRY(lm_derive_check(aggregate->label, take_column(in, aggregate->aggregation), err));
  }
  return LM_OK;
}

static const char *spell_sums(lm_group_tally *tally, lm_group_state *state) {
  const char *reason = NULL;
  for (size_t group = 0; group < tally->groups && !reason; group++)
    if (state->cells[group].text == summing)
      reason = lm_sum_total(&state->sums[group], &tally->head.shared.arena, &state->cells[group]);
  return reason;
}

lm_status lm_group_tally_give(lm_group_tally *tally, lm_batch *batch, lm_error *err) {
  LM_TRY(lm_batch_hold(batch, tally, err));
  lm_batch_restart(batch, tally->groups);
  LM_TRY(lm_batch_share(batch, (lm_column){LM_BYTES, tally->keys}, err));
  for (size_t i = 0; i < tally->grouping->count; i++) {
    lm_group_state *state = &tally->states[i];
    if (state->sums)
      LM_TRY(lm_derive_check(tally->grouping->aggregates[i].label, spell_sums(tally, state), err));
    LM_TRY(lm_batch_share(batch, (lm_column){state->type, state->cells}, err));
  }
  return LM_OK;
}
