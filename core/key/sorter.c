#include "key/sorter.h"

#include "base/pool.h"
#include "key/order.h"

enum { SAMPLES_A_RANGE = 16 };

/* Range i holds the keys above bound i - 1, up to and including bound i. */
typedef struct {
  size_t count;
  lm_cell *keys;
  lm_cell shared;     /* What all bounds start with. */
  uint64_t *prefixes; /* Of what follows that, padded to `span` with the largest number. */
  size_t span;        /* A power of two above `count`. */
} bounds;

typedef struct {
  const lm_heap *heap;
  lm_sorter *sorter;
  bounds bounds;
  size_t share_count;  /* Each thread's share of the records is one stretch of them. */
  uint32_t *ranges;    /* Of each record. */
  uint32_t *positions; /* By share and range: first a count, then where its next record goes. */
} deal;

static int compare_keys(lm_cell a, lm_cell b) {
  return lm_compare_bytes(a.text, a.size, b.text, b.size);
}

static bool sample_bounds(lm_arena *arena, const lm_heap *heap, size_t wanted, bounds *out) {
  size_t sample_count = lm_min(heap->count, wanted * SAMPLES_A_RANGE);
  lm_record *samples = lm_alloc(arena, sample_count, sizeof *samples);
  if (!samples || !(out->keys = lm_alloc(arena, wanted, sizeof(lm_cell))))
    return false;
  /* One from each stretch, at an uneven place, so that a period in the rows cannot fool it. */
  size_t stretch = heap->count / sample_count;
  for (size_t i = 0; i < sample_count; i++)
    samples[i] = heap->records[i * heap->count / sample_count + (i * 2654435761U >> 8) % stretch];
  if (!lm_order_records(arena, samples, sample_count))
    return false;
  for (size_t i = 1; i < wanted; i++) {
    lm_cell key = lm_record_key(samples[i * sample_count / wanted]);
    if (!out->count || compare_keys(out->keys[out->count - 1], key))
      out->keys[out->count++] = key;
  }
  return true;
}

static bool index_bounds(lm_arena *arena, bounds *all) {
  lm_cell first = all->keys[0], last = all->keys[all->count - 1];
  all->shared =
      lm_text(first.text, lm_shared_prefix(first.text, last.text, lm_min(first.size, last.size)));
  for (all->span = 2; all->span <= all->count;)
    all->span *= 2;
  if (!(all->prefixes = lm_alloc(arena, all->span, sizeof(uint64_t))))
    return false;
  for (size_t i = 0; i < all->span; i++)
    all->prefixes[i] = i < all->count ? lm_key_prefix(all->keys[i], all->shared.size) : UINT64_MAX;
  return true;
}

/* The first bound from `low` to `high` that is not below `key`, by whole keys. */
static size_t search_keys(const bounds *all, lm_cell key, size_t low, size_t high) {
  while (low < high) {
    size_t middle = low + (high - low) / 2;
    if (compare_keys(all->keys[middle], key) < 0)
      low = middle + 1;
    else
      high = middle;
  }
  return low;
}

static size_t count_below(const bounds *all, uint64_t prefix) {
  size_t below = 0;
  for (size_t half = all->span / 2; half; half /= 2)
    below += half & -(size_t)(all->prefixes[below + half - 1] < prefix);
  return below;
}

/* Several searches side by side hide each other's waits for memory. */
enum { ABREAST = 8 };

static void find_ranges(const bounds *all, const lm_record *records, size_t count, uint32_t *out) {
  uint64_t prefixes[ABREAST] = {0};
  size_t below[ABREAST] = {0}, depth = all->shared.size;
  for (size_t i = 0; i < count; i++) {
    lm_cell key = lm_record_key(records[i]);
    int order = compare_keys(lm_text(key.text, lm_min(key.size, depth)), all->shared);
    prefixes[i] = order ? (order < 0 ? 0 : UINT64_MAX) : lm_key_prefix(key, depth);
  }
  for (size_t half = all->span / 2; half; half /= 2)
#pragma GCC unroll 8
    for (size_t i = 0; i < ABREAST; i++)
      below[i] += half & -(size_t)(all->prefixes[below[i] + half - 1] < prefixes[i]);
  for (size_t i = 0; i < count; i++) {
    if (all->prefixes[below[i]] == prefixes[i] && lm_prefix_is_partial(prefixes[i]))
      below[i] =
          search_keys(all, lm_record_key(records[i]), below[i], count_below(all, prefixes[i] + 1));
    out[i] = (uint32_t)below[i];
  }
}

static size_t share_start(const deal *dealing, size_t share) {
  return share * dealing->heap->count / dealing->share_count;
}

static lm_status count_share(void *context, size_t share, lm_error *err) {
  (void)err;
  const deal *dealing = context;
  const lm_record *records = dealing->heap->records;
  uint32_t *counts = dealing->positions + share * dealing->sorter->range_count;
  size_t start = share_start(dealing, share), end = share_start(dealing, share + 1);
  for (size_t i = start; i < end; i += ABREAST) {
    for (size_t ahead = i + 32; ahead < lm_min(end, i + 32 + ABREAST); ahead++)
      __builtin_prefetch(records[ahead]);
    find_ranges(&dealing->bounds, records + i, lm_min(ABREAST, end - i), dealing->ranges + i);
  }
  for (size_t i = start; i < end; i++)
    counts[dealing->ranges[i]]++;
  return LM_OK;
}

static lm_status place_share(void *context, size_t share, lm_error *err) {
  (void)err;
  const deal *dealing = context;
  uint32_t *positions = dealing->positions + share * dealing->sorter->range_count;
  for (size_t i = share_start(dealing, share), end = share_start(dealing, share + 1); i < end; i++)
    dealing->sorter->records[positions[dealing->ranges[i]]++] = dealing->heap->records[i];
  return LM_OK;
}

static lm_status deal_into(lm_sorter *sorter, size_t wanted, lm_arena *scratch, lm_error *err) {
  const lm_heap *heap = sorter->heap;
  deal dealing = {.heap = heap, .sorter = sorter, .share_count = lm_pool_size()};
  if (!sample_bounds(scratch, heap, wanted, &dealing.bounds) ||
      !index_bounds(scratch, &dealing.bounds))
    return lm_no_memory(err);
  size_t ranges = sorter->range_count = dealing.bounds.count + 1;
  dealing.ranges = lm_alloc(scratch, heap->count, sizeof(uint32_t));
  dealing.positions = lm_alloc_zeros(scratch, dealing.share_count * ranges, sizeof(uint32_t));
  sorter->records = lm_alloc(&sorter->shared.arena, heap->count, sizeof(lm_record));
  if (!dealing.ranges || !dealing.positions || !sorter->records)
    return lm_no_memory(err);
  LM_TRY(lm_parallel(dealing.share_count, count_share, &dealing, err));
  uint32_t before = 0;
  for (size_t number = 0; number < ranges; number++) {
    for (size_t share = 0; share < dealing.share_count; share++) {
      uint32_t *position = &dealing.positions[share * ranges + number];
      before += *position;
      *position = before - *position;
    }
    sorter->starts[number + 1] = before;
  }
  return lm_parallel(dealing.share_count, place_share, &dealing, err);
}

static void close_sorter(void *object) {
  lm_release(((lm_sorter *)object)->heap);
}

lm_status lm_sorter_new(lm_heap *heap, size_t rows, size_t bytes, lm_sorter **out, lm_error *err) {
  lm_sorter *sorter = *out = lm_shared_new(sizeof *sorter, close_sorter);
  if (!sorter)
    return lm_no_memory(err);
  sorter->heap = lm_retain(heap);
  size_t unpacked = heap->bytes + heap->count * heap->width * sizeof(lm_cell);
  size_t wanted = lm_min(heap->count, 1 + lm_max(heap->count / rows, unpacked / bytes));
  if (!(sorter->starts = lm_alloc_zeros(&sorter->shared.arena, wanted + 1, sizeof(size_t))))
    return lm_no_memory(err);
  sorter->range_count = wanted;
  sorter->starts[wanted] = heap->count;
  sorter->records = heap->records;
  if (wanted < 2)
    return LM_OK;
  lm_arena scratch = {0};
  lm_status status = deal_into(sorter, wanted, &scratch, err);
  lm_arena_free(&scratch);
  return status;
}

/* The payload of a batch that stands for a range. */
typedef struct {
  lm_heap *heap;
  lm_record *records;
  bool scattered;
} range;

lm_status lm_sorter_next(lm_sorter *sorter, lm_batch *batch, lm_error *err) {
  range *next = batch->payload = lm_alloc(lm_batch_arena(batch), 1, sizeof *next);
  if (!next)
    return lm_no_memory(err);
  const size_t *start = &sorter->starts[sorter->given++];
  bool fits_cache = start[1] - start[0] < 1 << 15;
  *next = (range){sorter->heap, sorter->records + start[0], sorter->range_count > 1 && fits_cache};
  batch->rows = start[1] - start[0];
  return lm_batch_hold(batch, sorter, err);
}

/* A range's records lie all over the heap. Later steps pass over them many times, and would wait
 * for the TLB each time, so they are first brought together. */
static bool bring_together(lm_arena *arena, lm_record *records, size_t count) {
  for (size_t i = 0; i < count; i++) {
    lm_record ahead = records[lm_min(i + 24, count - 1)];
    __builtin_prefetch(ahead);
    __builtin_prefetch(ahead + 64);
    size_t size = lm_record_size(records[i]);
    char *copy = lm_reserve(arena, size);
    if (!copy)
      return false;
    lm_commit(arena, mempcpy(copy, records[i], size));
    records[i] = copy;
  }
  return true;
}

static lm_status order_range(lm_batch *batch, range *out, lm_error *err) {
  if (!batch->payload)
    return lm_fail(err, LM_EIO, "a batch did not come from a sorter");
  *out = *(const range *)batch->payload;
  batch->payload = NULL;
  lm_arena *arena = lm_batch_arena(batch);
  bool ordered = (!out->scattered || bring_together(arena, out->records, batch->rows)) &&
                 lm_order_records(arena, out->records, batch->rows);
  return ordered ? LM_OK : lm_no_memory(err);
}

lm_status lm_sorted_rows_run(lm_step *step, lm_batch *batch, lm_error *err) {
  (void)step;
  range rows;
  LM_TRY(order_range(batch, &rows, err));
  return lm_heap_unpack(rows.heap, rows.records, true, batch, err);
}

lm_status lm_sorted_block_run(lm_step *step, lm_batch *batch, lm_error *err) {
  (void)step;
  range rows;
  LM_TRY(order_range(batch, &rows, err));
  LM_TRY(lm_records_block(rows.records, batch, err));
  batch->rows = lm_min(batch->rows, 1);
  return lm_heap_unpack(rows.heap, rows.records, true, batch, err);
}
