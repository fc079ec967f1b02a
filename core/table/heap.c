#include "table/heap.h"

#include <stdlib.h>

/* What lm_pack leaves in a batch's payload; the records themselves are its bytes. */
typedef struct {
  const lm_heap *heap;
  size_t starts[];
} packed;

static void close_heap(void *object) {
  lm_heap *heap = object;
  free(heap->records);
  lm_arena_free(&heap->memory);
}

lm_heap *lm_heap_new(void) {
  return lm_shared_new(sizeof(lm_heap), close_heap);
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
  lm_arena *arena = lm_batch_arena(batch);
  size_t rows = batch->rows, width = pack->slots.count;
  const lm_cell *keys = batch->columns[pack->key].cells;
  lm_column *columns = lm_alloc(arena, width, sizeof *columns);
  packed *out = lm_alloc(arena, 1, sizeof *out + rows * sizeof(size_t));
  if (!columns || !out)
    return lm_no_memory(err);
  size_t room = room_for(keys, rows) + rows * LM_VARINT_MAX;
  for (size_t i = 0; i < width; i++) {
    columns[i] = (lm_column){heap->types[heap->sources[pack->source].at[i]],
                             batch->columns[pack->slots.at[i]].cells};
    room += room_for(columns[i].cells, rows);
  }
  char *start = lm_reserve(arena, room), *to = start;
  if (!start)
    return lm_no_memory(err);
  for (size_t row = 0; row < rows; row++) {
    out->starts[row] = (size_t)(to - start);
    to = lm_put_varint(lm_put_item(to, false, keys[row]), (uint32_t)pack->source);
    for (size_t i = 0; i < width; i++)
      to = lm_put_item(to, lm_is_fixed(columns[i].type), columns[i].cells[row]);
  }
  lm_commit(arena, to);
  out->heap = heap;
  batch->payload = out;
  batch->bytes = lm_text_until(start, to);
  return LM_OK;
}

lm_status lm_heap_add(lm_heap *heap, const lm_batch *batch, lm_error *err) {
  const packed *given = batch->payload;
  if (!given || given->heap != heap)
    return lm_fail(err, LM_EIO, "a batch was not packed for this heap");
  if (heap->count + batch->rows >= LM_NO_ROW)
    return lm_fail(err, LM_EINPUT, "a table has more than %u rows, which is the limit", LM_NO_ROW);
  if (heap->count + batch->rows > heap->capacity) {
    size_t capacity = 2 * (heap->count + batch->rows);
    lm_record *records = realloc(heap->records, capacity * sizeof *records);
    if (!records)
      return lm_no_memory(err);
    heap->records = records;
    heap->capacity = capacity;
  }
  /* Blocks grow with the heap, so a large one lies in huge pages. */
  size_t size = batch->bytes.size, block = lm_max(size, lm_min(heap->bytes, (16 << 20) - 4096));
  lm_arena *memory = &heap->memory;
  char *copy =
      lm_reserve(memory, (uintptr_t)memory->end - (uintptr_t)memory->next > size ? size : block);
  if (!copy)
    return lm_no_memory(err);
  lm_commit(memory, mempcpy(copy, batch->bytes.text, size));
  for (size_t row = 0; row < batch->rows; row++) {
    size_t end = row + 1 < batch->rows ? given->starts[row + 1] : size;
    heap->widest = lm_max(heap->widest, end - given->starts[row]);
    heap->records[heap->count++] = copy + given->starts[row];
  }
  heap->bytes += size;
  return LM_OK;
}

typedef struct {
  lm_cell *cells;
  bool fixed;
} target;

/* For each source, where its cells go. */
static target **add_columns(const lm_heap *heap, lm_batch *batch) {
  lm_arena *arena = lm_batch_arena(batch);
  lm_cell **columns = lm_alloc(arena, heap->width, sizeof(lm_cell *));
  target **targets = lm_alloc(arena, heap->source_count, sizeof(target *));
  if (!columns || !targets)
    return NULL;
  for (size_t i = 0; i < heap->width; i++) {
    if (!(columns[i] = lm_batch_add(batch, heap->types[i])))
      return NULL;
    memset(columns[i], 0, batch->rows * sizeof(lm_cell));
  }
  for (size_t source = 0; source < heap->source_count; source++) {
    lm_slots filled = heap->sources[source];
    if (!(targets[source] = lm_alloc_zeros(arena, filled.count + 1, sizeof(target))))
      return NULL;
    for (size_t i = 0; i < filled.count; i++)
      targets[source][i] = (target){columns[filled.at[i]], lm_is_fixed(heap->types[filled.at[i]])};
  }
  return targets;
}

lm_status lm_heap_unpack(lm_heap *heap, const lm_record *records, bool keyed, lm_batch *batch,
                         lm_error *err) {
  lm_cell *keys = keyed ? lm_batch_add(batch, LM_BYTES) : NULL;
  lm_cell *sources = keys ? lm_batch_add(batch, LM_BIGINT) : NULL;
  target **targets = add_columns(heap, batch);
  if (!targets || (keyed && !sources))
    return lm_no_memory(err);
  for (size_t row = 0, rows = batch->rows; row < rows; row++) {
    __builtin_prefetch(records[lm_min(row + 8, rows - 1)]);
    lm_cell key = LM_NULL;
    uint32_t source = 0;
    if (records[row]) {
      const char *at = lm_get_varint(lm_get_item(records[row], false, &key), &source);
      for (const target *to = targets[source]; to->cells; to++)
        at = lm_get_item(at, to->fixed, &to->cells[row]);
    }
    if (keyed) {
      keys[row] = key;
      sources[row] = lm_number(source + 1);
    }
  }
  return lm_batch_hold(batch, heap, err);
}
