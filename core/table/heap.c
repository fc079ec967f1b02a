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
  lm_release(heap->model);
}

lm_heap *lm_heap_new(void) {
  return lm_shared_new(sizeof(lm_heap), close_heap);
}

lm_heap *lm_heap_like(lm_heap *model) {
  lm_heap *heap = lm_heap_new();
  if (heap) {
    heap->model = lm_retain(model);
    heap->width = model->width;
    heap->source_count = model->source_count;
    heap->types = model->types;
    heap->sources = model->sources;
  }
  return heap;
}

/* Sets the batch's bytes to a block with `room` for its records, and gives its starts. */
static lm_status start_block(lm_batch *batch, size_t room, uint32_t **starts, lm_error *err) {
  size_t head = (batch->rows + 2) * sizeof(uint32_t);
  if (head + room > UINT32_MAX)
    return lm_fail(err, LM_EINPUT, "%zu rows that belong together take more than 4 GB, the limit",
                   batch->rows);
  uint32_t *block = lm_alloc(lm_batch_arena(batch), head + room + LM_SLACK, 1);
  if (!block)
    return lm_no_memory(err);
  batch->bytes = lm_text((const char *)block, head + room);
  block[0] = (uint32_t)batch->rows;
  block[1] = (uint32_t)head;
  *starts = block + 1;
  return LM_OK;
}

static size_t room_for(const lm_cell *cells, size_t rows) {
  size_t bytes = 0, longest = 0;
  for (size_t row = 0; row < rows; row++) {
    bytes += cells[row].size;
    longest |= cells[row].size;
  }
  return bytes + rows * (longest < 128 ? 1 : LM_VARINT_MAX);
}

lm_status lm_pack_run(lm_step *step, lm_batch *batch, lm_error *err) {
  const lm_pack *pack = (const lm_pack *)step;
  const lm_heap *heap = step->uses;
  size_t rows = batch->rows, width = pack->slots.count;
  const lm_cell *keys = batch->columns[pack->key].cells;
  lm_column *columns = lm_alloc(lm_batch_arena(batch), width, sizeof *columns);
  if (!columns)
    return lm_no_memory(err);
  size_t room = room_for(keys, rows) + rows * (sizeof(uint32_t) + LM_VARINT_MAX);
  for (size_t i = 0; i < width; i++) {
    columns[i] = (lm_column){heap->types[heap->sources[pack->source].at[i]],
                             batch->columns[pack->slots.at[i]].cells};
    room += room_for(columns[i].cells, rows);
  }
  uint32_t *starts;
  LM_TRY(start_block(batch, room, &starts, err));
  char *block = (char *)(starts - 1), *to = block + starts[0];
  for (size_t row = 0; row < rows; row++) {
    to =
        lm_put_varint(lm_put_item(to + sizeof(uint32_t), false, keys[row]), (uint32_t)pack->source);
    for (size_t i = 0; i < width; i++)
      to = lm_put_item(to, lm_is_fixed(columns[i].type), columns[i].cells[row]);
    starts[row + 1] = (uint32_t)(to - block);
    lm_store32(block + starts[row], starts[row + 1] - starts[row]);
  }
  batch->bytes.size = starts[rows];
  /* One thread fills the heap, and would spend half its time waiting for new pages. */
  if (LM_RECYCLES && batch->sequence * batch->bytes.size > LM_PIECE)
    lm_pages_prepare();
  return LM_OK;
}

lm_status lm_records_block(const lm_record *records, lm_batch *batch, lm_error *err) {
  size_t room = 0;
  for (size_t row = 0; row < batch->rows; row++)
    room += lm_record_size(records[row]);
  uint32_t *starts;
  LM_TRY(start_block(batch, room, &starts, err));
  for (size_t row = 0; row < batch->rows; row++) {
    size_t size = lm_record_size(records[row]);
    memcpy((char *)(starts - 1) + starts[row], records[row], size);
    starts[row + 1] = starts[row] + (uint32_t)size;
  }
  return LM_OK;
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

static bool list_more(lm_heap *heap, size_t rows) {
  if (heap->count + rows <= heap->capacity)
    return true;
  size_t capacity = 2 * (heap->count + rows);
  lm_arena list = {0};
  lm_record *records = lm_alloc(&list, capacity, sizeof *records);
  if (!records)
    return false;
  if (heap->count)
    memcpy(records, heap->records, heap->count * sizeof *records);
  lm_arena_free(&heap->list);
  heap->list = list;
  heap->records = records;
  heap->capacity = capacity;
  return true;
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
  heap->bytes += at - start;
  atomic_fetch_add(&all_memory, at - start + (*row - before) * ROW_OVERHEAD);
  return true;
}

lm_status lm_heap_add(lm_heap *heap, const char *block, lm_cell low, lm_cell high, lm_error *err) {
  size_t row = low.size ? rank_in(block, low) : 0;
  size_t end = high.size ? rank_in(block, high) : lm_load32(block);
  if (heap->count + end - row >= LM_NO_ROW)
    return lm_fail(err, LM_EINPUT, "a table has more than %u rows, which is the limit", LM_NO_ROW);
  bool kept = list_more(heap, end - row);
  while (kept && row < end)
    kept = keep_records(heap, block, &row, end);
  return kept ? LM_OK : lm_no_memory(err);
}

/* A record whose cells are being read. */
typedef struct {
  const char *at;
  uint32_t row, source;
} cursor;

/* Reads the records' keys, and returns their cursors by source; `ends` says where each source's
 * end. */
static cursor *open_records(const lm_heap *heap, const lm_record *records, lm_batch *batch,
                            lm_cell *keys, size_t *ends) {
  size_t rows = batch->rows, count = 0;
  cursor *met =
      lm_alloc(lm_batch_arena(batch), rows, (heap->source_count > 1 ? 2 : 1) * sizeof *met);
  for (uint32_t row = 0; met && row < rows; row++) {
    __builtin_prefetch(records[lm_min(row + 16, rows - 1)]);
    lm_cell key = LM_NULL;
    if (records[row]) {
      uint32_t source;
      key = lm_record_key(records[row]);
      const char *at = lm_get_varint(key.text + key.size, &source);
      met[count++] = (cursor){at, row, source};
      ends[source]++;
    }
    if (keys)
      keys[row] = key;
  }
  if (!met || heap->source_count == 1)
    return met;
  for (size_t source = 0, before = 0; source < heap->source_count; source++) {
    before += ends[source];
    ends[source] = before - ends[source];
  }
  for (size_t i = 0; i < count; i++)
    met[rows + ends[met[i].source]++] = met[i];
  return met + rows;
}

/* Column by column, so that no read has to wait for the one before it. */
static void read_cells(cursor *from, const cursor *end, bool fixed, lm_cell *cells) {
  for (; from < end; from++)
    from->at = lm_get_item(from->at, fixed, &cells[from->row]);
}

lm_status lm_heap_unpack(lm_heap *heap, const lm_record *records, bool keyed, lm_batch *batch,
                         lm_error *err) {
  lm_cell *keys = keyed ? lm_batch_add(batch, LM_BYTES) : NULL;
  lm_cell *sources = keys ? lm_batch_add(batch, LM_BIGINT) : NULL;
  lm_cell **columns = lm_alloc(lm_batch_arena(batch), heap->width, sizeof(lm_cell *));
  size_t *ends = lm_alloc_zeros(lm_batch_arena(batch), heap->source_count, sizeof *ends);
  cursor *cursors = ends ? open_records(heap, records, batch, keys, ends) : NULL;
  if (!columns || !cursors || (keyed && !sources))
    return lm_no_memory(err);
  for (size_t i = 0; i < heap->width; i++) {
    if (!(columns[i] = lm_batch_add(batch, heap->types[i])))
      return lm_no_memory(err);
    memset(columns[i], 0, batch->rows * sizeof(lm_cell));
  }
  for (size_t source = 0, start = 0; source < heap->source_count; start = ends[source++]) {
    lm_slots filled = heap->sources[source];
    for (size_t i = 0; i < filled.count; i++)
      read_cells(cursors + start, cursors + ends[source], lm_is_fixed(heap->types[filled.at[i]]),
                 columns[filled.at[i]]);
    for (size_t i = start; keyed && i < ends[source]; i++)
      sources[cursors[i].row] = lm_number((int64_t)source + 1);
  }
  return lm_batch_hold(batch, heap, err);
}
