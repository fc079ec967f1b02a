#include "key/index.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

struct lm_index_entry {
  lm_record record; /* The first with the key, or NULL in an empty entry. */
  uint32_t group;
  uint32_t tag; /* The upper half of the key's hash. */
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

/* The first entry from `at` on that is empty or has the hash's tag. */
static size_t scan(const lm_index *index, size_t at, uint64_t hash) {
  at &= index->mask;
  while (index->entries[at].record && index->entries[at].tag != hash >> 32)
    at = (at + 1) & index->mask;
  return at;
}

/* The key's entry, or the empty one where it would go, starting from what `scan` found. */
static lm_index_entry *confirm(const lm_index *index, size_t at, uint64_t hash, lm_cell key) {
  while (index->entries[at].record && !lm_same_text(lm_record_key(index->entries[at].record), key))
    at = scan(index, at + 1, hash);
  return &index->entries[at];
}

/* Notes each row's group, and counts the groups' rows in `starts`. */
static void insert_rows(lm_index *index, size_t start, size_t end, uint32_t *groups) {
  const lm_record *records = index->heap->records;
  uint64_t hashes[STRIDE];
  for (size_t row = start; row < end; row++)
    hashes[row - start] = hash_ahead(index, lm_record_key(records[row]));
  for (size_t row = start; row < end; row++) {
    lm_cell key = lm_record_key(records[row]);
    uint64_t hash = hashes[row - start];
    groups[row] = LM_NO_ROW;
    if (!key.size)
      continue;
    lm_index_entry *entry = confirm(index, scan(index, hash, hash), hash, key);
    if (!entry->record)
      *entry =
          (lm_index_entry){records[row], (uint32_t)index->group_count++, (uint32_t)(hash >> 32)};
    groups[row] = entry->group;
    index->starts[entry->group]++;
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

lm_status lm_index_build(lm_heap *heap, lm_index **out, lm_error *err) {
  lm_index *index = *out = lm_shared_new(sizeof *index, close_index);
  if (!index)
    return lm_no_memory(err);
  index->heap = lm_retain(heap);
  size_t size = 2, count = heap->count;
  while (size < count + count / 2 + 1)
    size *= 2;
  index->mask = size - 1;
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

static void probe_some(const lm_index *index, const lm_cell *keys, size_t count, uint32_t *groups) {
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
    groups[i] = entry->record ? entry->group : LM_NO_ROW;
  }
}

void lm_index_probe(const lm_index *index, const lm_cell *keys, size_t count, uint32_t *groups) {
  for (size_t done = 0; done < count; done += STRIDE)
    probe_some(index, keys + done, lm_min(STRIDE, count - done), groups + done);
}

lm_status lm_index_unpack(const lm_index *index, const uint32_t *rows, lm_batch *batch,
                          lm_error *err) {
  lm_record *records = lm_alloc(lm_batch_arena(batch), batch->rows, sizeof *records);
  if (!records)
    return lm_no_memory(err);
  for (size_t i = 0, count = batch->rows; i < count; i++)
    records[i] = rows[i] == LM_NO_ROW ? NULL : index->heap->records[rows[i]];
  return lm_heap_unpack(index->heap, records, false, batch, err);
}
