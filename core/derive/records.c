#include "derive/records.h"

#include "key/short.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

/* A key is one or a few pairs of words. They hold a tuple, then zeros, and in the last byte its
 * size. Those of a long one hold its address in the first word, and in the last LONG, some of its
 * hash, and its size. */
typedef lm_short_key pair;

enum { MOST_PAIRS = 3, LONG = 0xFF };

/* The entries and the records, in registers. */
typedef struct {
  uint32_t *entries;
  size_t mask, record_size, pairs;
  uint32_t numbers; /* The bits of an entry that hold a number. */
  char *records;
} table;

static inline table table_of(const lm_group_records *self, size_t pairs) {
  size_t record_size = pairs * sizeof(pair) + self->width * sizeof(lm_partial);
  uint32_t numbers = (uint32_t)(UINT64_MAX >> __builtin_clzll(self->capacity | 1));
  return (table){self->entries, self->mask, record_size, pairs, numbers, self->records};
}

static inline pair *key_at(const table *all, size_t group) {
  return (pair *)(void *)(all->records + group * all->record_size);
}

static inline bool is_long(const pair *key, size_t pairs) {
  return key[pairs - 1].tail >> 56 == LONG;
}

static inline lm_cell tuple_of(const pair *key, size_t pairs) {
  const char *address;
  memcpy(&address, key, sizeof address);
  uint64_t last = key[pairs - 1].tail;
  return is_long(key, pairs) ? lm_text(address, (uint32_t)last)
                             : lm_text((const char *)key, last >> 56);
}

static inline void make_long_key(lm_cell tuple, uint64_t hash, size_t pairs, pair *key) {
  memset(key, 0, pairs * sizeof *key);
  memcpy(key, &tuple.text, sizeof tuple.text);
  key[pairs - 1].tail = (uint64_t)LONG << 56 | hash >> 40 << 32 | tuple.size;
}

/* Returns the key's hash. */
LM_ALWAYS_INLINE uint32_t make_key(lm_cell tuple, size_t pairs, pair *key) {
  if (tuple.size >= pairs * sizeof *key) {
    uint64_t hash = XXH3_64bits(tuple.text, tuple.size);
    make_long_key(tuple, hash, pairs, key);
    return (uint32_t)hash;
  }
  uint32_t hash = 0;
  for (size_t i = 0; i < pairs; i++) {
    size_t start = lm_min(i * sizeof *key, tuple.size);
    size_t size = lm_min(tuple.size - start, sizeof *key);
    pair own = lm_short_key_of(lm_text(lm_readable(tuple) + start, size));
    own.tail |= i + 1 == pairs ? tuple.size << 56 : 0;
    key[i] = own;
    hash = lm_short_key_hash((pair){own.head ^ hash, own.tail});
  }
  return hash;
}

LM_ALWAYS_INLINE bool same_key(const pair *a, const pair *b, size_t pairs) {
  uint64_t differ = a->tail ^ b->tail;
  for (size_t i = 1; i < pairs; i++)
    differ |= (a[i].head ^ b[i].head) | (a[i].tail ^ b[i].tail);
  return !differ && (a->head == b->head ||
                     (is_long(a, pairs) && lm_same_text(tuple_of(a, pairs), tuple_of(b, pairs))));
}

/* The key's entry, or the empty one where it would go. */
LM_ALWAYS_INLINE uint32_t *entry_of(const table *all, const pair *key, uint32_t hash) {
  for (size_t at = hash;; at++) {
    uint32_t *entry = &all->entries[at & all->mask];
    if (!*entry || ((*entry ^ hash) <= all->numbers &&
                    same_key(key_at(all, (*entry & all->numbers) - 1), key, all->pairs)))
      return entry;
  }
}

/* Keeps at least half of the entries empty, even with that many more groups. */
static bool make_room(lm_group_records *self, size_t more) {
  size_t size = 2;
  while (size < 2 * (self->count + more))
    size *= 2;
  if (size <= self->mask + 1)
    return true;
  size *= self->entries && size < self->capacity ? 2 : 1;
  if (!(self->entries = lm_alloc_zeros(self->keeper->arena, size, sizeof *self->entries)))
    return false;
  self->mask = size - 1;
  table all = table_of(self, self->key_size / sizeof(pair));
  for (uint32_t group = 0; group < self->count; group++) {
    pair key[MOST_PAIRS];
    uint32_t hash = make_key(tuple_of(key_at(&all, group), all.pairs), all.pairs, key);
    *entry_of(&all, key, hash) = (hash & ~all.numbers) | (group + 1);
  }
  return true;
}

LM_ALWAYS_INLINE pair *add_group(lm_group_records *self, const table *all, const pair *key) {
  pair *added = memcpy(key_at(all, self->count++), key, all->pairs * sizeof *key);
  lm_partial *partials = (lm_partial *)(void *)(added + all->pairs);
  for (size_t i = 0; i < self->width; i++)
    partials[i] = (lm_partial){0};
  return added;
}

static bool keep_tuple(lm_keeper *keeper, pair *key, size_t pairs) {
  lm_cell kept;
  if (lm_keep(keeper, LM_BYTES, tuple_of(key, pairs), &kept))
    return false;
  memcpy(key, &kept.text, sizeof kept.text);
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
  const char *likely = (const char *)key_at(all, number - (number != 0));
  __builtin_prefetch(likely, 1);
  __builtin_prefetch(likely + all->record_size - 1, 1);
}

LM_ALWAYS_INLINE bool find_with(size_t pairs, lm_group_records *self, lm_arena *scratch,
                                const lm_cell *tuples, size_t rows, lm_partial **groups) {
  pair *keys = lm_alloc(scratch, rows, pairs * sizeof *keys);
  uint32_t *hashes = lm_alloc_zeros(scratch, rows + (size_t)2 * AHEAD, sizeof *hashes);
  if (!keys || !hashes || !make_room(self, rows))
    return false;
  for (size_t row = 0; row < rows; row++)
    hashes[row] = make_key(tuples[row], pairs, keys + row * pairs);
  table all = table_of(self, pairs);
  bool fetches = self->count > CACHED_GROUPS;
  for (size_t row = 0; row < rows; row++, keys += pairs) {
    if (fetches)
      fetch_ahead(&all, hashes + row);
    uint32_t *entry = entry_of(&all, keys, hashes[row]);
    if (!*entry) {
      pair *added = add_group(self, &all, keys);
      if (is_long(added, pairs) && !keep_tuple(self->keeper, added, pairs))
        return false;
      *entry = (hashes[row] & ~all.numbers) | (uint32_t)self->count;
    }
    groups[row] = (lm_partial *)(void *)(key_at(&all, (*entry & all.numbers) - 1) + pairs);
  }
  return true;
}

/* The fewest pairs that hold nearly all of some tuples, or one if none would. */
static size_t pairs_for(const lm_cell *tuples, size_t rows) {
  for (size_t pairs = 1; pairs <= MOST_PAIRS; pairs++) {
    size_t longer = 0;
    for (size_t row = 0; row < rows; row++)
      longer += tuples[row].size >= pairs * sizeof(pair);
    if (longer <= rows / 16)
      return pairs;
  }
  return 1;
}

static bool open_records(lm_group_records *self, size_t pairs) {
  self->key_size = pairs * sizeof(pair);
  self->records = lm_alloc(self->keeper->arena, self->capacity, table_of(self, pairs).record_size);
  return self->records != NULL;
}

bool lm_group_records_find(lm_group_records *self, lm_arena *scratch, const lm_cell *tuples,
                           size_t rows, lm_partial **groups) {
  if (!rows)
    return true;
  if (!self->records && !open_records(self, pairs_for(tuples, rows)))
    return false;
  switch (self->key_size / sizeof(pair)) {
  case 1:
    return find_with(1, self, scratch, tuples, rows, groups);
  case 2:
    return find_with(2, self, scratch, tuples, rows, groups);
  default:
    return find_with(MOST_PAIRS, self, scratch, tuples, rows, groups);
  }
}

bool lm_group_records_list(lm_group_records *self, const lm_cell *tuples, size_t rows,
                           lm_partial **groups) {
  if (!open_records(self, 1))
    return false;
  table all = table_of(self, 1);
  for (size_t row = 0; row < rows; row++) {
    pair key;
    make_long_key(tuples[row], 0, 1, &key);
    groups[row] = row && lm_same_text(tuples[row], tuples[row - 1])
                      ? groups[row - 1]
                      : (lm_partial *)(void *)(add_group(self, &all, &key) + 1);
  }
  return true;
}

void lm_group_records_tuples(const lm_group_records *self, lm_cell *tuples) {
  table all = table_of(self, self->key_size / sizeof(pair));
  for (size_t group = 0; group < self->count; group++)
    tuples[group] = tuple_of(key_at(&all, group), all.pairs);
}
