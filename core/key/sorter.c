#include "key/sorter.h"

#include "base/pool.h"
#include "key/bounds.h"
#include "key/order.h"

typedef struct {
  const lm_heap *heap;
  lm_sorter *sorter;
  const lm_bounds *bounds;
  size_t share_count;  /* Each thread's share of the records is one stretch of them. */
  uint32_t *ranges;    /* Of each record. */
  uint32_t *positions; /* By share and range: first a count, then where its next record goes. */
} deal;

static size_t share_start(const deal *dealing, size_t share) {
  return share * dealing->heap->count / dealing->share_count;
}

static lm_status count_share(void *context, size_t share, lm_error *err) {
  (void)err;
  const deal *dealing = context;
  const lm_record *records = dealing->heap->records;
  uint32_t *counts = dealing->positions + share * dealing->sorter->range_count;
  size_t start = share_start(dealing, share), end = share_start(dealing, share + 1);
  lm_bounds_find(dealing->bounds, records + start, end - start, dealing->ranges + start);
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
  if (!(dealing.bounds = lm_bounds_sample(scratch, heap, wanted)))
    return lm_no_memory(err);
  size_t ranges = sorter->range_count = dealing.bounds->count + 1;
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

/* A range outgrows the cache only for its many columns. */
enum { CACHED_BYTES = 320 << 10, COLUMN_BYTES = 16 << 10 };

lm_status lm_sorter_new(lm_heap *heap, size_t rows, size_t bytes, lm_sorter **out, lm_error *err) {
  lm_sorter *sorter = *out = lm_shared_new(sizeof *sorter, close_sorter);
  if (!sorter)
    return lm_no_memory(err);
  sorter->heap = lm_retain(heap);
  size_t unpacked = heap->bytes + heap->count * heap->width * sizeof(lm_cell);
  size_t cached = heap->bytes / lm_max(CACHED_BYTES, heap->width * COLUMN_BYTES);
  size_t wanted =
      lm_min(heap->count, 1 + lm_max(lm_max(heap->count / rows, cached), unpacked / bytes));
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
  bool are_short = sorter->heap->bytes < LM_LONG_RECORD * sorter->heap->count;
  *next = (range){sorter->heap, sorter->records + start[0], sorter->range_count > 1 && are_short};
  batch->rows = start[1] - start[0];
  return lm_batch_hold(batch, sorter, err);
}

static lm_status order_range(lm_batch *batch, range *out, lm_error *err) {
  if (!batch->payload)
    return lm_fail(err, LM_EIO, "a batch did not come from a sorter");
  *out = *(const range *)batch->payload;
  batch->payload = NULL;
  lm_arena *arena = lm_batch_arena(batch);
  bool ordered = (!out->scattered || lm_records_bring_together(arena, out->records, batch->rows)) &&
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
