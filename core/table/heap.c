#include "table/heap.h"

#include "base/pages.h"

/* What each row costs beyond its record: its place in `records`, and in a sorter or an index. */
enum { ROW_OVERHEAD = 28 };

static atomic_size_t all_memory;

size_t lm_heap_memory(const lm_heap *heap) {
  return heap ? heap->bytes + heap->count * ROW_OVERHEAD : atomic_load(&all_memory);
}

static void close_heap(void *object) {
  lm_heap *heap = object;
  atomic_fetch_sub(&all_memory, lm_heap_memory(heap));
  lm_arena_free(&heap->list);
  lm_arena_free(&heap->memory);
  lm_release_all(&heap->pieces);
  lm_release(heap->model);
}

lm_heap *lm_heap_new(void) {
  lm_heap *heap = lm_shared_new(sizeof *heap, close_heap);
  if (heap)
    heap->pieces.arena = &heap->shared.arena;
  return heap;
}

lm_heap *lm_heap_like(lm_heap *model) {
  lm_heap *heap = lm_heap_new();
  if (heap) {
    heap->model = lm_retain(model);
    heap->width = model->width;
    heap->source_count = model->source_count;
    heap->types = model->types;
    heap->sources = model->sources;
    heap->echo = model->echo;
  }
  return heap;
}

lm_status lm_too_many_bytes(size_t rows, lm_error *err) {
  return lm_fail(err, LM_EINPUT, "%zu rows that belong together take more than 4 GB, the limit",
                 rows);
}

lm_status lm_records_block(const lm_record *records, lm_batch *batch, lm_error *err) {
  size_t head = (batch->rows + 2) * sizeof(uint32_t), size = head;
  for (size_t row = 0; row < batch->rows; row++)
    size += lm_record_size(records[row]);
  if (size > UINT32_MAX)
    return lm_too_many_bytes(batch->rows, err);
  uint32_t *block = lm_alloc(lm_batch_arena(batch), size + LM_SLACK, 1);
  if (!block)
    return lm_no_memory(err);
  batch->bytes = lm_text((const char *)block, size);
  uint32_t *starts = block + 1;
  block[0] = (uint32_t)batch->rows;
  starts[0] = (uint32_t)head;
  for (size_t row = 0; row < batch->rows; row++) {
    size_t own = lm_record_size(records[row]);
    memcpy((char *)block + starts[row], records[row], own);
    starts[row + 1] = starts[row] + (uint32_t)own;
  }
  return LM_OK;
}

bool lm_records_bring_together(lm_arena *arena, lm_record *records, size_t count) {
  for (size_t i = 0, size = 0; i < count; i++) {
    lm_record ahead = records[lm_min(i + 24, count - 1)];
    __builtin_prefetch(ahead);
    __builtin_prefetch(ahead ? ahead + lm_min(size, 64) : NULL);
    if (!records[i])
      continue;
    size = lm_record_size(records[i]);
    char *copy = lm_reserve(arena, size);
    if (!copy)
      return false;
    lm_commit(arena, mempcpy(copy, records[i], size));
    records[i] = copy;
  }
  return true;
}

static size_t start_in(const char *block, size_t row) {
  return lm_load32(block + (row + 1) * sizeof(uint32_t));
}

/* How many of the records of a block in key order come before `key`. */
static size_t rank_in(const char *block, lm_cell key) {
  size_t low = 0, high = lm_load32(block);
  while (low < high) {
    size_t middle = low + (high - low) / 2;
    if (lm_compare(LM_BYTES, lm_record_key(block + start_in(block, middle)), key) < 0)
      low = middle + 1;
    else
      high = middle;
  }
  return low;
}

static lm_status list_more(lm_heap *heap, size_t rows, lm_error *err) {
  if (heap->count + rows >= LM_NO_ROW)
    return lm_fail(err, LM_EINPUT, "a table has more than %u rows, which is the limit", LM_NO_ROW);
  if (heap->count + rows <= heap->capacity)
    return LM_OK;
  size_t capacity = 2 * (heap->count + rows);
  lm_arena list = {0};
  lm_record *records = lm_alloc(&list, capacity, sizeof *records);
  if (!records)
    return lm_no_memory(err);
  if (heap->count)
    memcpy(records, heap->records, heap->count * sizeof *records);
  lm_arena_free(&heap->list);
  heap->list = list;
  heap->records = records;
  heap->capacity = capacity;
  return LM_OK;
}

static void count_memory(lm_heap *heap, size_t rows, size_t bytes) {
  heap->bytes += bytes;
  atomic_fetch_add(&all_memory, bytes + rows * ROW_OVERHEAD);
}

lm_status lm_heap_adopt(lm_heap *heap, const lm_packed *packed, lm_error *err) {
  if (!packed->count)
    return LM_OK;
  LM_TRY(list_more(heap, packed->count, err));
  void **pieces = (void **)(void *)packed->pieces.bytes;
  for (size_t i = 0; i < packed->pieces.size / sizeof *pieces; i++)
    if (!lm_hold(&heap->pieces, pieces[i]))
      return lm_no_memory(err);
  memcpy(heap->records + heap->count, packed->records, packed->count * sizeof(lm_record));
  heap->count += packed->count;
  heap->widest = lm_max(heap->widest, packed->widest);
  count_memory(heap, packed->count, packed->bytes);
  return LM_OK;
}

/* Keeps as many of a block's records from `*row` to before `end` as one piece of memory has room
 * for. Pieces grow with the heap, so that a small one takes little. */
static bool keep_records(lm_heap *heap, const char *block, size_t *row, size_t end) {
  lm_arena *memory = &heap->memory;
  size_t start = start_in(block, *row), least = start_in(block, *row + 1) - start, before = *row;
  size_t piece = lm_min(heap->bytes + start_in(block, end) - start, LM_PIECE - 4096);
  char *copy = lm_reserve(memory, lm_arena_room(memory) > least ? least : lm_max(least, piece));
  if (!copy)
    return false;
  size_t limit = start + lm_arena_room(memory), at = start;
  for (size_t next; *row < end && (next = start_in(block, *row + 1)) < limit; at = next, ++*row) {
    heap->widest = lm_max(heap->widest, next - at);
    heap->records[heap->count++] = copy + (at - start);
  }
  lm_commit(memory, mempcpy(copy, block + start, at - start));
  count_memory(heap, *row - before, at - start);
  return true;
}

lm_status lm_heap_add(lm_heap *heap, const char *block, lm_cell low, lm_cell high, lm_error *err) {
  size_t row = low.size ? rank_in(block, low) : 0;
  size_t end = high.size ? rank_in(block, high) : lm_load32(block);
  LM_TRY(list_more(heap, end - row, err));
  while (row < end)
    if (!keep_records(heap, block, &row, end))
      return lm_no_memory(err);
  return LM_OK;
}

/* A record whose cells are being read. */
typedef struct {
  const char *at;
  uint32_t row, source;
} cursor;

static const char *read_echo(const char *at, lm_cell key, lm_cell *cell) {
  uint32_t twice;
  at = lm_get_varint(at, &twice);
  size_t size = twice / 2;
  *cell = lm_text(twice & 1 ? key.text + key.size - size : at, size);
  return twice & 1 ? at : at + size;
}

/* The cells that a batch is being given. */
typedef struct {
  const lm_heap *heap;
  const lm_record *records;
  lm_cell *keys, *sources, **columns; /* The first two may be NULL. */
  cursor *cursors;                    /* Room for a slice's, twice if there are several sources. */
  size_t *ends;                       /* Of each source's cursors. */
} unpacking;

/* Rows are read this many at a time, so that their records and cursors stay in the cache. */
enum { SLICE = 1 << 14 };

/* Reads the keys and echoes of some rows, and returns their cursors by source. */
static cursor *open_records(const unpacking *all, size_t start, size_t end) {
  const lm_heap *heap = all->heap;
  const lm_record *records = all->records;
  lm_cell *keys = all->keys, *echoes = heap->echo < heap->width ? all->columns[heap->echo] : NULL;
  cursor *met = all->cursors;
  size_t count = 0, *ends = memset(all->ends, 0, heap->source_count * sizeof *ends);
  for (uint32_t row = (uint32_t)start; row < end; row++) {
    __builtin_prefetch(records[lm_min(row + 48, end - 1)]);
    lm_cell key = LM_NULL;
    if (records[row]) {
      uint32_t source;
      key = lm_record_key(records[row]);
      const char *at = lm_get_varint(key.text + key.size, &source);
      met[count++] = (cursor){echoes ? read_echo(at, key, &echoes[row]) : at, row, source};
      ends[source]++;
    }
    if (keys)
      keys[row] = key;
  }
  if (heap->source_count == 1)
    return met;
  for (size_t source = 0, before = 0; source < heap->source_count; source++) {
    before += ends[source];
    ends[source] = before - ends[source];
  }
  for (size_t i = 0; i < count; i++)
    met[count + ends[met[i].source]++] = met[i];
  return met + count;
}

/* Column by column, so that no read has to wait for the one before it. */
static void read_cells(cursor *from, const cursor *end, bool fixed, lm_cell *cells) {
  for (; from < end; from++)
    from->at = lm_get_item(from->at, fixed, &cells[from->row]);
}

static void unpack_slice(const unpacking *all, size_t start, size_t end) {
  const lm_heap *heap = all->heap;
  for (size_t i = 0; i < heap->width; i++)
    memset(all->columns[i] + start, 0, (end - start) * sizeof(lm_cell));
  cursor *cursors = open_records(all, start, end), *from = cursors;
  for (size_t source = 0; source < heap->source_count; source++) {
    lm_slots filled = heap->sources[source];
    cursor *to = cursors + all->ends[source];
    for (size_t i = 0; i < filled.count; i++)
      if (filled.at[i] != heap->echo)
        read_cells(from, to, lm_is_fixed(heap->types[filled.at[i]]), all->columns[filled.at[i]]);
    for (; all->sources && from < to; from++)
      all->sources[from->row] = lm_number((int64_t)source + 1);
    from = to;
  }
}

lm_status lm_heap_unpack(lm_heap *heap, const lm_record *records, bool keyed, lm_batch *batch,
                         lm_error *err) {
  lm_arena *arena = lm_batch_arena(batch);
  unpacking all = {heap, records, .keys = keyed ? lm_batch_add(batch, LM_BYTES) : NULL};
  all.sources = all.keys ? lm_batch_add(batch, LM_BIGINT) : NULL;
  all.columns = lm_alloc(arena, heap->width, sizeof(lm_cell *));
  all.cursors = lm_alloc(arena, lm_min(batch->rows, SLICE),
                         (heap->source_count > 1 ? 2 : 1) * sizeof(cursor));
  all.ends = lm_alloc(arena, heap->source_count, sizeof *all.ends);
  if (!all.columns || !all.cursors || !all.ends || (keyed && !all.sources))
    return lm_no_memory(err);
  for (size_t i = 0; i < heap->width; i++)
    if (!(all.columns[i] = lm_batch_add(batch, heap->types[i])))
      return lm_no_memory(err);
  for (size_t start = 0; start < batch->rows; start += SLICE)
    unpack_slice(&all, start, lm_min(batch->rows, start + SLICE));
  return lm_batch_hold(batch, heap, err);
}
