#include "key/index.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

struct lm_index_entry {
  lm_record record; /* The first with the key, or NULL in an empty entry. */
  uint32_t first, count;
  uint64_t hash;
};

/* Keys are hashed, and their entries fetched, this many ahead of their use. */
enum { STRIDE = 64 };

static void close_index(void *object) {
  lm_release(((lm_index *)object)->heap);
}

static uint64_t hash_ahead(const lm_index *index, lm_cell key) {
  uint64_t hash = key.size ? XXH3_64bits(key.text, key.size) : 0;
  __builtin_prefetch(&index->entries[hash & index->mask]);
  return hash;
}

/* The first entry from `at` on that is empty or has the hash. */
static size_t scan(const lm_index *index, size_t at, uint64_t hash) {
  at &= index->mask;
  while (index->entries[at].record && index->entries[at].hash != hash)
    at = (at + 1) & index->mask;
  return at;
}

/* The key's entry, or the empty one where it would go, starting from what `scan` found. */
static lm_index_entry *confirm(const lm_index *index, size_t at, uint64_t hash, lm_cell key) {
  while (index->entries[at].record && !lm_same_text(lm_record_key(index->entries[at].record), key))
    at = scan(index, at + 1, hash);
  return &index->entries[at];
}

/* Rows go in last to first, each in front of those with its key. */
static void insert_rows(lm_index *index, size_t start, size_t end) {
  const lm_record *records = index->heap->records;
  uint64_t hashes[STRIDE];
  for (size_t row = start; row < end; row++)
    hashes[row - start] = hash_ahead(index, lm_record_key(records[row]));
  for (size_t row = end; row-- > start;) {
    lm_cell key = lm_record_key(records[row]);
    uint64_t hash = hashes[row - start];
    index->next[row] = LM_NO_ROW;
    if (!key.size)
      continue;
    lm_index_entry *entry = confirm(index, scan(index, hash, hash), hash, key);
    if (entry->record)
      index->next[row] = entry->first;
    *entry = (lm_index_entry){records[row], (uint32_t)row, entry->count + 1, hash};
  }
}

lm_status lm_index_build(lm_heap *heap, lm_index **out, lm_error *err) {
  lm_index *index = *out = lm_shared_new(sizeof *index, close_index);
  if (!index)
    return lm_no_memory(err);
  index->heap = lm_retain(heap);
  size_t size = 2;
  while (size < heap->count + heap->count / 2 + 1)
    size *= 2;
  index->mask = size - 1;
  index->next = lm_alloc(&index->shared.arena, heap->count, sizeof *index->next);
  index->entries = lm_alloc_zeros(&index->shared.arena, size, sizeof *index->entries);
  if (!index->next || !index->entries)
    return lm_no_memory(err);
  for (size_t end = heap->count; end; end -= lm_min(end, STRIDE))
    insert_rows(index, end - lm_min(end, STRIDE), end);
  return LM_OK;
}

static void probe_some(const lm_index *index, const lm_cell *keys, size_t count, lm_matches *out) {
  uint64_t hashes[STRIDE];
  size_t places[STRIDE];
  for (size_t i = 0; i < count; i++)
    hashes[i] = hash_ahead(index, keys[i]);
  for (size_t i = 0; i < count; i++) {
    places[i] = scan(index, hashes[i], hashes[i]);
    __builtin_prefetch(index->entries[places[i]].record);
  }
  for (size_t i = 0; i < count; i++) {
    const lm_index_entry *entry = confirm(index, places[i], hashes[i], keys[i]);
    out[i] = (lm_matches){entry->record ? entry->first : LM_NO_ROW, entry->count};
  }
}

void lm_index_probe(const lm_index *index, const lm_cell *keys, size_t count, lm_matches *out) {
  for (size_t done = 0; done < count; done += STRIDE)
    probe_some(index, keys + done, lm_min(STRIDE, count - done), out + done);
}
