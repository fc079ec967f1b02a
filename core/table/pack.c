#include "table/pack.h"

#include "base/pages.h"
#include "base/pool.h"

static void close_pack(lm_step *step) {
  lm_idle_close(&((lm_pack *)step)->pieces);
}

void lm_pack_open(lm_pack *pack) {
  pack->pieces = LM_NONE_IDLE;
  pack->step.close = close_pack;
}

static void close_packed(void *object) {
  lm_release_all(&((lm_packed *)object)->pieces);
}

/* A batch's rows, as the heap's columns. */
typedef struct {
  const lm_cell *keys, *echoes; /* The latter, if any, are not among the columns. */
  lm_column *columns;
  size_t width, count;
  size_t *sizes; /* Of each row's cells. */
} unpacked;

static void measure(const lm_cell *cells, const unpacked *all) {
  for (size_t row = 0, count = all->count, *sizes = all->sizes; row < count; row++)
    sizes[row] += cells[row].size;
}

/* The most that a row's record takes. */
static size_t room_for(const unpacked *all, size_t row) {
  return sizeof(uint32_t) + (all->width + 3) * LM_VARINT_MAX + all->sizes[row];
}

/* Pieces grow with the heaps, so that those which are partly filled take little beside them. */
static lm_idler *new_piece(size_t least) {
  size_t usual = lm_min(lm_heap_memory(NULL) / (4 * lm_pool_size()), LM_PIECE - 4096);
  lm_idler *piece = lm_shared_new(sizeof *piece, NULL);
  if (piece && lm_reserve(&piece->shared.arena, lm_max(least, usual)))
    return piece;
  lm_release(piece);
  return NULL;
}

static char *put_echo(char *to, lm_cell key, lm_cell cell) {
  lm_cell end =
      lm_text_until(key.text + key.size - lm_min(cell.size, key.size), key.text + key.size);
  if (cell.size && lm_same_text(cell, end))
    return lm_put_varint(to, (uint32_t)(2 * cell.size + 1));
  return lm_copy(lm_put_varint(to, (uint32_t)(2 * cell.size)), lm_readable(cell), cell.size);
}

/* Packs rows from packed->count on, for as long as `memory` has room. */
static void fill(lm_arena *memory, const unpacked *all, uint32_t source, lm_packed *packed) {
  const lm_column *columns = all->columns;
  char *to = memory->next;
  size_t row = packed->count, widest = packed->widest, width = all->width;
  for (; row < all->count && room_for(all, row) < (size_t)(memory->end - to); row++) {
    char *start = to;
    to = lm_put_varint(lm_put_item(to + sizeof(uint32_t), false, all->keys[row]), source);
    if (all->echoes)
      to = put_echo(to, all->keys[row], all->echoes[row]);
    for (size_t i = 0; i < width; i++)
      to = lm_put_item(to, lm_is_fixed(columns[i].type), columns[i].cells[row]);
    lm_store32(start, (uint32_t)(to - start));
    widest = lm_max(widest, (size_t)(to - start));
    packed->records[row] = start;
  }
  packed->bytes += (size_t)(to - memory->next);
  packed->count = row;
  packed->widest = widest;
  lm_commit(memory, to);
}

static lm_status pack_rows(lm_pack *pack, const unpacked *all, lm_packed *packed, lm_error *err) {
  size_t rest = 0;
  for (size_t row = 0; row < all->count; row++)
    rest += room_for(all, row);
  if (rest > UINT32_MAX)
    return lm_too_many_bytes(all->count, err);
  lm_idler *piece = lm_idle_take(&pack->pieces);
  while (packed->count < all->count) {
    size_t least = room_for(all, packed->count);
    if (!piece || lm_arena_room(&piece->shared.arena) <= least) {
      lm_release(piece);
      piece = new_piece(lm_max(least, lm_min(rest - packed->bytes, LM_PIECE / 8)));
    }
    if (!piece || !lm_hold(&packed->pieces, piece)) {
      lm_release(piece);
      return lm_no_memory(err);
    }
    fill(&piece->shared.arena, all, (uint32_t)pack->source, packed);
  }
  if (piece)
    lm_idle_put(&pack->pieces, piece);
  return LM_OK;
}

static bool find_rows(const lm_pack *pack, lm_batch *batch, unpacked *all) {
  const lm_heap *heap = pack->step.uses;
  lm_arena *arena = lm_batch_arena(batch);
  *all = (unpacked){batch->columns[pack->key].cells, .count = batch->rows};
  all->columns = lm_alloc(arena, pack->slots.count, sizeof *all->columns);
  if (!all->columns || !(all->sizes = lm_alloc_zeros(arena, all->count, sizeof *all->sizes)))
    return false;
  measure(all->keys, all);
  for (size_t i = 0; i < pack->slots.count; i++) {
    size_t column = heap->sources[pack->source].at[i];
    const lm_cell *cells = batch->columns[pack->slots.at[i]].cells;
    measure(cells, all);
    if (column == heap->echo)
      all->echoes = cells;
    else
      all->columns[all->width++] = (lm_column){heap->types[column], cells};
  }
  return true;
}

lm_status lm_pack_run(lm_step *step, lm_batch *batch, lm_error *err) {
  lm_pack *pack = (lm_pack *)step;
  unpacked all;
  lm_packed *packed = lm_shared_new(sizeof *packed, close_packed);
  if (!packed)
    return lm_no_memory(err);
  packed->pieces.arena = &packed->shared.arena;
  packed->records = lm_alloc(&packed->shared.arena, batch->rows, sizeof *packed->records);
  lm_status status = packed->records && find_rows(pack, batch, &all)
                         ? pack_rows(pack, &all, packed, err)
                         : lm_no_memory(err);
  batch->bytes = LM_NULL;
  lm_batch_shed(batch);
  status = status ? status : lm_batch_hold(batch, packed, err);
  batch->payload = status ? NULL : packed;
  lm_release(packed);
  return status;
}
