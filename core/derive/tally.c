#include "derive/tally.h"

#include "derive/cells.h"
#include "key/short.h"
#include "table/coding.h"
#include "value/figures.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

/* A short key is its bytes, then zeros, then its size. A long one is a cell, with LONG and some of
 * its hash above the size. */
typedef struct {
  union {
    uint64_t head;
    const char *text;
  };
  uint64_t tail;
} key;

enum { SHORT = sizeof(key) - 1, LONG = 0xFF };

typedef struct {
  key key;
  lm_partial partials[];
} record;

static bool is_long(const key *own) {
  return own->tail >> 56 == LONG;
}

static lm_cell cell_of(const key *own) {
  return is_long(own) ? lm_text(own->text, (uint32_t)own->tail)
                      : lm_text((const char *)own, own->tail >> 56);
}

/* Returns the key's hash. */
static inline uint32_t make_key(lm_cell cell, key *out) {
  if (cell.size > SHORT) {
    uint64_t hash = XXH3_64bits(cell.text, cell.size);
    *out = (key){.text = cell.text, .tail = (uint64_t)LONG << 56 | hash >> 40 << 32 | cell.size};
    return (uint32_t)hash;
  }
  lm_short_key words = lm_short_key_of(cell);
  *out = (key){.head = words.head, .tail = words.tail | cell.size << 56};
  return lm_short_key_hash((lm_short_key){out->head, out->tail});
}

static inline bool same_key(const key *a, const key *b) {
  return a->tail == b->tail &&
         (a->head == b->head || (is_long(a) && lm_same_text(cell_of(a), cell_of(b))));
}

static size_t record_size(const lm_group_tally *tally) {
  return sizeof(record) + tally->grouping->count * sizeof(lm_partial);
}

lm_group_tally *lm_group_tally_new(const lm_grouping *grouping, size_t capacity, bool copies) {
  lm_group_tally *tally = lm_shared_new(sizeof *tally, NULL);
  if (!tally)
    return NULL;
  lm_arena *arena = &tally->head.shared.arena;
  tally->grouping = grouping;
  tally->capacity = capacity;
  tally->keeper = (lm_keeper){.arena = arena, .copies = copies, .reuses = copies};
  tally->types = lm_alloc_zeros(arena, grouping->count, sizeof *tally->types);
  if (tally->types && (tally->records = lm_alloc(arena, capacity, record_size(tally))))
    return tally;
  lm_release(tally);
  return NULL;
}

/* A tally's entries and records, in registers. */
typedef struct {
  uint32_t *entries;
  size_t mask, record_size;
  uint32_t numbers; /* The bits of an entry that hold a number. */
  char *records;
} table;

static table table_of(const lm_group_tally *tally) {
  uint32_t numbers = (uint32_t)(UINT64_MAX >> __builtin_clzll(tally->capacity | 1));
  return (table){tally->entries, tally->mask, record_size(tally), numbers, tally->records};
}

static inline record *record_at(const table *all, size_t group) {
  return (record *)(void *)(all->records + group * all->record_size);
}

/* The key's entry, or the empty one where it would go. */
static inline uint32_t *entry_of(const table *all, const key *own, uint32_t hash) {
  for (size_t at = hash;; at++) {
    uint32_t *entry = &all->entries[at & all->mask];
    if (!*entry || ((*entry ^ hash) <= all->numbers &&
                    same_key(&record_at(all, (*entry & all->numbers) - 1)->key, own)))
      return entry;
  }
}

/* Keeps at least half of the entries empty, even with that many more groups. */
static bool make_room(lm_group_tally *tally, size_t more) {
  size_t size = 2;
  while (size < 2 * (tally->groups + more))
    size *= 2;
  if (size <= tally->mask + 1)
    return true;
  size *= tally->entries && size < tally->capacity ? 2 : 1;
  if (!(tally->entries = lm_alloc_zeros(tally->keeper.arena, size, sizeof *tally->entries)))
    return false;
  tally->mask = size - 1;
  table all = table_of(tally);
  for (uint32_t group = 0; group < tally->groups; group++) {
    key own;
    uint32_t hash = make_key(cell_of(&record_at(&all, group)->key), &own);
    *entry_of(&all, &own, hash) = (hash & ~all.numbers) | (group + 1);
  }
  return true;
}

static bool add_group(lm_group_tally *tally, record *added, const key *own) {
  added->key = *own;
  for (size_t i = 0; i < tally->grouping->count; i++)
    added->partials[i] = (lm_partial){0};
  lm_cell kept;
  if (!is_long(own))
    return true;
  if (lm_keep(&tally->keeper, LM_BYTES, cell_of(own), &kept))
    return false;
  added->key.text = kept.text;
  return true;
}

/* Past this many groups, what a row needs is asked for ahead. */
enum { CACHED_GROUPS = 8192, AHEAD = 24 };

/* GCC drops a call that only prefetches, unless it is inlined first. */
LM_ALWAYS_INLINE void fetch_ahead(const table *all, const uint32_t *hashes) {
  __builtin_prefetch(&all->entries[hashes[(size_t)2 * AHEAD] & all->mask]);
  uint32_t hash = hashes[AHEAD], first = all->entries[hash & all->mask];
  uint32_t second = all->entries[(hash + 1) & all->mask];
  uint32_t number = ((first ^ hash) <= all->numbers ? first : second) & all->numbers;
  const char *likely = (const char *)record_at(all, number - (number != 0));
  __builtin_prefetch(likely, 1);
  __builtin_prefetch(likely + all->record_size - 1, 1);
}

/* Gives each of some keys its group's partials. False without memory. */
static bool find_groups(lm_group_tally *tally, lm_batch *batch, const lm_cell *cells, size_t rows,
                        lm_partial **groups) {
  key *keys = lm_alloc(lm_batch_arena(batch), rows, sizeof *keys);
  uint32_t *hashes =
      lm_alloc_zeros(lm_batch_arena(batch), rows + (size_t)2 * AHEAD, sizeof *hashes);
  if (!keys || !hashes || !make_room(tally, rows))
    return false;
  for (size_t row = 0; row < rows; row++)
    hashes[row] = make_key(cells[row], &keys[row]);
  table all = table_of(tally);
  bool fetches = tally->groups > CACHED_GROUPS;
  for (size_t row = 0; row < rows; row++) {
    if (fetches)
      fetch_ahead(&all, hashes + row);
    uint32_t *entry = entry_of(&all, &keys[row], hashes[row]);
    if (!*entry) {
      if (!add_group(tally, record_at(&all, tally->groups), &keys[row]))
        return false;
      *entry = (hashes[row] & ~all.numbers) | (uint32_t)++tally->groups;
    }
    groups[row] = record_at(&all, (*entry & all.numbers) - 1)->partials;
  }
  return true;
}

/* The same for all rows, by way of their codes if they have any. */
static bool place_rows(lm_group_tally *tally, lm_batch *batch, lm_partial **groups) {
  size_t slot = tally->grouping->key;
  const lm_cell *keys = batch->columns[slot].cells;
  lm_coding coding;
  if (!lm_coding_find(batch, lm_slot_bit(slot), &coding))
    return find_groups(tally, batch, keys, batch->rows, groups);
  lm_partial **by_code = lm_alloc(lm_batch_arena(batch), coding.count, sizeof(lm_partial *));
  keys = lm_coding_entries(batch, &coding, keys);
  if (!by_code || !keys || !find_groups(tally, batch, keys, coding.count, by_code))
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
  table all = table_of(tally);
  for (size_t group = 0; lm_is_unspelled(kept) && kept != given && group < groups; group++)
    if (lm_partial_spell(one.aggregation, &record_at(&all, group)->partials[place], kept,
                         &tally->keeper))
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

lm_status lm_group_tally_take(lm_group_tally *tally, lm_batch *batch, lm_error *err) {
  lm_partial **groups = lm_alloc(lm_batch_arena(batch), batch->rows, sizeof(lm_partial *));
  size_t earlier = tally->groups;
  const lm_cell *keys = batch->columns[tally->grouping->key].cells;
  bool are_one = lm_is_constant(keys, batch->rows);
  if (!groups ||
      !(are_one ? find_groups(tally, batch, keys, 1, groups) : place_rows(tally, batch, groups)))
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
  lm_batch_restart(batch, tally->groups);
  table all = table_of(tally);
  lm_cell *cells = lm_batch_add(batch, LM_BYTES);
  if (!cells)
    return lm_no_memory(err);
  for (size_t group = 0; group < batch->rows; group++)
    cells[group] = cell_of(&record_at(&all, group)->key);
  for (size_t i = 0; i < tally->grouping->count; i++) {
    lm_aggregate one = tally->grouping->aggregates[i];
    if (!(cells = lm_batch_add(batch, tally->types[i])))
      return lm_no_memory(err);
    const char *reason = NULL;
    for (size_t group = 0; group < batch->rows && !reason; group++)
      reason = lm_partial_result(one.aggregation, &record_at(&all, group)->partials[i],
                                 tally->keeper.arena, &cells[group]);
    LM_TRY(lm_derive_check(one.label, reason, err));
  }
  return LM_OK;
}
