#include "key/index.h"

#include "key/short.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

/* A short key stands in its entry, and is found with no look at a record. */
struct lm_index_entry {
  union {
    uint64_t head;    /* Of a short key, with zeros after it. */
    lm_record record; /* The first that has a long one. */
  };
  /* The next three bytes of the key, or of a long one's hash; and then its size, or LONG.
   * It is 0 in an empty entry. */
  uint32_t tail;
  uint32_t found; /* As lm_index_probe gives it. */
};

enum { SHORT = 11, LONG = 0xFF };

/* Keys are hashed, and their entries fetched, this many ahead of their use. */
enum { STRIDE = 64 };

/* A key that meets another's entry costs a wrong branch. So there are SPARSE entries for each row,
 * while they stay in the cache. */
enum { SPARSE = 8, CACHED_ENTRIES = 1 << 15 };

/* The rows of a heap up to this size are quick to reach in any order. */
enum { NEAR_BYTES = 16 << 20 };

/* A key as its entry would have it, and where to look for that. */
typedef struct {
  uint64_t head;
  uint32_t tail, at;
} sought;

static void close_index(void *object) {
  const lm_index *index = object;
  lm_release(index->heap);
  lm_release(index->other);
}

/* Its `at` is for the largest index that there can be. */
LM_ALWAYS_INLINE sought hashed(lm_cell key) {
  if (key.size > SHORT) {
    uint64_t hash = XXH3_64bits(key.text, key.size);
    return (sought){0, (uint32_t)LONG << 24 | (uint32_t)(hash >> 40), (uint32_t)hash};
  }
  lm_short_key words = lm_short_key_of(lm_text(lm_readable(key), key.size));
  words.tail = (uint32_t)(words.tail | key.size << 24);
  return (sought){words.head, (uint32_t)words.tail, lm_short_key_hash(words)};
}

lm_status lm_addresses_run(lm_step *step, lm_batch *batch, lm_error *err) {
  const lm_cell *keys = batch->columns[((const lm_addresses *)step)->key].cells;
  lm_cell *addresses = lm_batch_add(batch, LM_BIGINT);
  if (!addresses)
    return lm_no_memory(err);
  for (size_t row = 0; row < batch->rows; row++)
    addresses[row] = lm_number(hashed(keys[row]).at);
  return LM_OK;
}

LM_ALWAYS_INLINE sought hash_ahead(const lm_index *index, lm_cell key) {
  sought own = hashed(key);
  own.at = (uint32_t)(own.at * (index->mask + 1) >> 32);
  __builtin_prefetch(&index->entries[own.at]);
  __builtin_prefetch(&index->entries[own.at + 1UL]);
  return own;
}

/* The first entry from own.at on that is empty, or that may be the key's. */
LM_ALWAYS_INLINE lm_index_entry *scan(const lm_index *index, sought *own, bool is_long) {
  for (;; own->at = (uint32_t)((own->at + 1) & index->mask)) {
    lm_index_entry *entry = &index->entries[own->at];
    if (!entry->tail || (entry->tail == own->tail && (is_long || entry->head == own->head)))
      return entry;
  }
}

/* The key's entry, or the empty one where it would go. */
LM_ALWAYS_INLINE lm_index_entry *entry_of(const lm_index *index, sought own, lm_cell key) {
  if (key.size <= SHORT)
    return scan(index, &own, false);
  lm_index_entry *entry;
  while ((entry = scan(index, &own, true))->tail &&
         !lm_same_text(lm_record_key(entry->record), key))
    own.at = (uint32_t)((own.at + 1) & index->mask);
  return entry;
}

/* Notes each row's group, and counts the groups' rows in `starts`. */
static void insert_rows(lm_index *index, size_t start, size_t end, uint32_t *groups) {
  const lm_record *records = index->heap->records;
  sought owns[STRIDE];
  for (size_t row = start; row < end; row++)
    owns[row - start] = hash_ahead(index, lm_record_key(records[row]));
  for (size_t row = start; row < end; row++) {
    lm_cell key = lm_record_key(records[row]);
    sought own = owns[row - start];
    groups[row] = LM_NO_ROW;
    if (!key.size)
      continue;
    lm_index_entry *entry = entry_of(index, own, key);
    if (entry->tail) {
      bool was_alone = entry->found >= index->alone;
      groups[row] = entry->found = was_alone ? groups[entry->found - index->alone] : entry->found;
    } else {
      groups[row] = (uint32_t)index->group_count++;
      uint32_t found = index->alone == LM_NO_ROW ? groups[row] : index->alone + (uint32_t)row;
      *entry = (lm_index_entry){{own.head}, own.tail, found};
      if (key.size > SHORT)
        entry->record = records[row];
    }
    index->starts[groups[row]]++;
  }
}

/* Turns the counts into the groups' ends, which become their starts as rows go in from the last. */
static void place_rows(lm_index *index, const uint32_t *groups) {
  for (size_t group = 0, end = 0; group <= index->group_count; group++) {
    index->most = lm_max(index->most, index->starts[group]);
    end += index->starts[group];
    index->starts[group] = (uint32_t)end;
  }
  for (size_t row = index->heap->count; row--;)
    if (groups[row] != LM_NO_ROW)
      index->rows[--index->starts[groups[row]]] = (uint32_t)row;
}

lm_status lm_index_build(lm_heap *heap, bool by_group, lm_index **out, lm_error *err) {
  lm_index *index = *out = lm_shared_new(sizeof *index, close_index);
  if (!index)
    return lm_no_memory(err);
  index->heap = lm_retain(heap);
  size_t size = 2, count = heap->count;
  size_t wanted = lm_max(count + count / 2 + 1, lm_min(SPARSE * count, CACHED_ENTRIES));
  while (size < wanted && size <= UINT32_MAX)
    size *= 2;
  index->mask = size - 1;
  index->alone = by_group || count > INT32_MAX ? LM_NO_ROW : (uint32_t)count;
  lm_arena *arena = &index->shared.arena, scratch = {0};
  index->rows = lm_alloc(arena, count, sizeof *index->rows);
  index->starts = lm_alloc_zeros(arena, count + 1, sizeof *index->starts);
  index->entries = lm_alloc_zeros(arena, size, sizeof *index->entries);
  uint32_t *groups = lm_alloc(&scratch, count, sizeof *groups);
  bool enough = index->rows && index->starts && index->entries && groups;
  if (enough) {
    for (size_t start = 0; start < count; start += STRIDE)
      insert_rows(index, start, lm_min(count, start + STRIDE), groups);
    place_rows(index, groups);
  }
  lm_arena_free(&scratch);
  return enough ? LM_OK : lm_no_memory(err);
}

/* Each key is hashed, then its record is asked for if it is long, and then it is found, each some
 * keys later than the last, so that no step waits for memory. */
void lm_index_probe(const lm_index *index, const lm_cell *keys, size_t count, uint32_t *groups) {
  sought owns[STRIDE];
  for (size_t i = 0; i < count + STRIDE; i++) {
    size_t late = i - STRIDE, middle = i - STRIDE / 2;
    if (i >= STRIDE) {
      const lm_index_entry *entry = entry_of(index, owns[late % STRIDE], keys[late]);
      groups[late] = entry->tail ? entry->found : LM_NO_ROW;
    }
    if (i >= STRIDE / 2 && middle < count && keys[middle].size > SHORT)
      __builtin_prefetch(scan(index, &owns[middle % STRIDE], true)->record);
    if (i < count)
      owns[i % STRIDE] = hash_ahead(index, keys[i]);
  }
}

lm_status lm_index_unpack(const lm_index *index, const uint32_t *rows, lm_batch *batch,
                          lm_error *err) {
  lm_record *records = lm_alloc(lm_batch_arena(batch), batch->rows, sizeof *records);
  if (!records)
    return lm_no_memory(err);
  static const lm_record none = NULL;
  for (size_t i = 0, count = batch->rows; i < count; i++)
    records[i] = *(rows[i] == LM_NO_ROW ? &none : index->heap->records + rows[i]);
  bool are_scattered = index->heap->bytes > NEAR_BYTES && index->heap->widest < LM_LONG_RECORD;
  if (are_scattered && !lm_records_bring_together(lm_batch_arena(batch), records, batch->rows))
    return lm_no_memory(err);
  return lm_heap_unpack(index->heap, records, false, batch, err);
}
