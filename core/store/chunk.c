#include "store/chunk.h"

#include "base/hash.h"
#include "change/patch.h"
#include "store/outline.h"
#include "table/coding.h"
#include "value/units.h"

#include <stdlib.h>

/* A batch is cut long before this; the limit keeps a damaged count from exhausting memory. */
enum { MAX_ROWS = 1 << 26, MAX_BYTES = 1000000000 };

static uint64_t directory_checksum(const char *chunk, size_t width) {
  return lm_hash_long(chunk + sizeof(uint64_t), lm_chunk_directory_size(width) - sizeof(uint64_t));
}

static int compare_sizes(const void *a, const void *b) {
  const lm_encoding *one = *(const lm_encoding *const *)a, *other = *(const lm_encoding *const *)b;
  return one->size == other->size ? (one > other) - (one < other)
                                  : (one->size > other->size) - (one->size < other->size);
}

/* Small columns go first, to share the page that a reader needs anyway for the directory. */
static const lm_encoding **by_size(lm_arena *arena, const lm_encoding *plans, size_t count) {
  const lm_encoding **order = lm_alloc(arena, count, sizeof(lm_encoding *));
  for (size_t i = 0; order && i < count; i++)
    order[i] = &plans[i];
  if (order)
    qsort(order, count, sizeof(lm_encoding *), compare_sizes);
  return order;
}

lm_status lm_encode_run(lm_step *step, lm_batch *batch, lm_error *err) {
  size_t outlined = ((const lm_encode *)step)->outlined ? batch->width : 0;
  lm_arena *arena = lm_batch_arena(batch);
  size_t size = lm_chunk_directory_size(batch->width);
  lm_encoding *plans = lm_alloc(arena, batch->width, sizeof *plans);
  for (size_t slot = 0; plans && slot < batch->width; slot++) {
    if (!lm_encoding_choose(arena, batch->columns[slot], batch->rows, &plans[slot]))
      return lm_no_memory(err);
    size += plans[slot].size;
  }
  if (size > MAX_BYTES || batch->rows > MAX_ROWS)
    return lm_fail(err, LM_EINPUT, "%zu rows that belong together take %zu bytes; the limit is %d",
                   batch->rows, size, MAX_BYTES);
  const lm_encoding **order = plans ? by_size(arena, plans, batch->width) : NULL;
  char *chunk = order ? lm_alloc(arena, size + outlined * LM_OUTLINE_SIZE + LM_SLACK, 1) : NULL;
  if (!chunk)
    return lm_no_memory(err);

  lm_chunk_head *head = (lm_chunk_head *)(void *)chunk;
  lm_chunk_entry *entries = (lm_chunk_entry *)(head + 1);
  size_t start = lm_chunk_directory_size(batch->width);
  for (size_t i = 0; i < batch->width; start += order[i++]->size) {
    lm_encoding_write(order[i], chunk + start);
    entries[order[i] - plans] = (lm_chunk_entry){lm_hash_long(chunk + start, order[i]->size),
                                                 (uint32_t)start, (uint32_t)order[i]->size};
  }
  head->rows = (uint32_t)batch->rows;
  head->width = (uint32_t)batch->width;
  head->checksum = directory_checksum(chunk, batch->width);
  char *end = chunk + size;
  for (size_t slot = 0; slot < outlined; slot++)
    if (!(end = lm_outline_put(end, &plans[slot], arena)))
      return lm_no_memory(err);
  batch->bytes = lm_text_until(chunk, end);
  return LM_OK;
}

static lm_status damaged(lm_error *err) {
  return lm_fail(err, LM_EIO,
                 "the store is damaged: a chunk of rows fails its check; "
                 "restore a copy, or build into a new store");
}

typedef struct {
  lm_cell bytes;
  lm_chunk_head head;
  lm_picks picks;
  lm_decoded last; /* The column that was read last. */
} open_chunk;

/* Chunks that are read as one. */
typedef struct {
  open_chunk at[LM_BUNDLE];
  size_t count, rows;
} bundle;

static lm_status add_chunk(lm_cell bytes, bundle *chunks, lm_error *err) {
  lm_chunk_head head;
  if (bytes.size < sizeof head)
    return damaged(err);
  memcpy(&head, bytes.text, sizeof head);
  if (lm_chunk_directory_size(head.width) > bytes.size || head.rows > MAX_ROWS ||
      directory_checksum(bytes.text, head.width) != head.checksum)
    return damaged(err);
  chunks->at[chunks->count++] =
      (open_chunk){.bytes = bytes, .head = head, .picks = {NULL, head.rows, head.rows}};
  chunks->rows += head.rows;
  return LM_OK;
}

static lm_chunk_entry entry_of(lm_cell chunk, size_t column) {
  lm_chunk_entry entry;
  memcpy(&entry, chunk.text + lm_chunk_directory_size(column), sizeof entry);
  return entry;
}

static lm_status read_cells(open_chunk *chunk, size_t column, lm_arena *arena, lm_cell *cells,
                            lm_error *err) {
  if (column >= chunk->head.width)
    return damaged(err);
  lm_chunk_entry entry = entry_of(chunk->bytes, column);
  if (lm_chunk_entry_end(entry) > chunk->bytes.size)
    return damaged(err);
  lm_cell bytes = lm_text(chunk->bytes.text + entry.start, entry.size);
  if (lm_hash_long(bytes.text, bytes.size) != entry.checksum)
    return damaged(err);
  lm_status status = lm_encoding_read(arena, bytes, chunk->picks, cells, &chunk->last);
  if (status == LM_ENOMEM)
    return lm_no_memory(err);
  return status ? damaged(err) : LM_OK;
}

/* Chunks may differ in the unit of their decimals, and in the type of a column of nulls. */
static lm_status unify(const bundle *chunks, lm_arena *arena, lm_cell *cells, lm_type *type,
                       lm_error *err) {
  bool is_known = false;
  *type = lm_spelled_type(*type);
  for (const open_chunk *one = chunks->at; one < chunks->at + chunks->count; one++) {
    size_t rows = one->picks.count, row = 0;
    if (lm_is_unspelled(one->last.type) &&
        !lm_units_spell(arena, cells, lm_scale_of(one->last.type), rows, cells))
      return lm_no_memory(err);
    while (row < rows && !cells[row].size)
      cells[row++] = LM_NULL;
    if (row < rows && is_known && lm_spelled_type(one->last.type) != *type)
      return damaged(err);
    *type = row < rows ? lm_spelled_type(one->last.type) : *type;
    is_known |= row < rows;
    cells += rows;
  }
  return LM_OK;
}

/* Codes a column for which every chunk has a dictionary. Each has codes of its own. */
static void note_coding(const bundle *chunks, const lm_cell *cells, lm_batch *batch) {
  const open_chunk *end = chunks->at + chunks->count;
  size_t count = 0;
  for (const open_chunk *one = chunks->at; one < end; count += one++->last.entry_count)
    if (!one->last.entry_count || one->picks.rows)
      return;
  uint16_t *codes = count > 1 && lm_coding_pays(count, batch->rows)
                        ? lm_alloc(lm_batch_arena(batch), batch->rows, sizeof *codes)
                        : NULL;
  if (!codes)
    return;
  lm_coding_note(batch, (lm_coding){cells, batch->rows, codes, count, NULL});
  count = 0;
  for (const open_chunk *one = chunks->at; one < end; count += one++->last.entry_count) {
    size_t rows = one->picks.count, step = one->last.entry_count > 1;
    const uint8_t *own = (const uint8_t *)(step ? one->last.codes : "");
    for (size_t row = 0, most = one->last.entry_count - 1; row < rows; row++)
      codes[row] = (uint16_t)(count + lm_min(own[row * step], most));
    codes += rows;
  }
}

static lm_status read_column(bundle *chunks, size_t column, lm_batch *batch, lm_error *err) {
  lm_arena *arena = lm_batch_arena(batch);
  lm_cell *cells = lm_alloc(arena, batch->rows, sizeof *cells), *to = cells;
  if (!cells)
    return lm_no_memory(err);
  bool agree = true;
  for (open_chunk *one = chunks->at; one < chunks->at + chunks->count; to += one++->picks.count) {
    LM_TRY(read_cells(one, column, arena, to, err));
    agree &= one->last.type == chunks->at->last.type;
  }
  lm_type type = chunks->at->last.type;
  if (!agree)
    LM_TRY(unify(chunks, arena, cells, &type, err));
  note_coding(chunks, cells, batch);
  return lm_batch_share(batch, (lm_column){type, cells}, err);
}

/* Starts the batch with the ids of the wanted rows. */
static lm_status read_ids(const lm_decode *decode, bundle *chunks, lm_batch *batch, lm_error *err) {
  LM_TRY(read_column(chunks, 0, batch, err));
  if (batch->columns[0].type != LM_BYTES)
    return damaged(err);
  if (!decode->among)
    return LM_OK;
  lm_picks *picks = &chunks->at->picks;
  picks->rows = lm_among_find(lm_batch_arena(batch), decode->among, batch->columns[0].cells,
                              batch->rows, &picks->count);
  return picks->rows ? lm_batch_take(batch, picks->rows, picks->count, err) : lm_no_memory(err);
}

static lm_status read_chunks(const lm_decode *decode, bundle *chunks, bool with_ids,
                             lm_batch *batch, lm_error *err) {
  lm_batch_restart(batch, chunks->rows);
  if (with_ids)
    LM_TRY(read_ids(decode, chunks, batch, err));
  size_t count = decode->all ? chunks->at->head.width : decode->columns.count;
  for (size_t i = 0; i < count; i++) {
    size_t column = decode->all ? i : decode->columns.at[i];
    LM_TRY(with_ids && !column ? lm_batch_share(batch, batch->columns[0], err)
                               : read_column(chunks, column, batch, err));
  }
  return LM_OK;
}

static lm_status apply_patch(const lm_decode *decode, lm_cell bytes, lm_batch *batch,
                             lm_batch *patch, lm_error *err) {
  bundle chunks = {0};
  LM_TRY(add_chunk(bytes, &chunks, err));
  LM_TRY(read_chunks(decode, &chunks, true, patch, err));
  LM_TRY(read_column(&chunks, chunks.at->head.width - 1, patch, err));
  LM_TRY(lm_batch_spell(batch, LM_ALL_SLOTS, err));
  LM_TRY(lm_batch_spell(patch, LM_ALL_SLOTS, err));
  return lm_batch_patch(batch, patch, err);
}

static lm_status add_names(const bundle *chunks, const lm_cell *names, lm_batch *batch,
                           lm_error *err) {
  lm_cell *cells = lm_batch_add(batch, LM_BYTES);
  if (!cells)
    return lm_no_memory(err);
  for (size_t i = 0; i < chunks->count; i++) {
    size_t rows = chunks->count == 1 ? batch->rows : chunks->at[i].head.rows;
    lm_fill(cells, rows, names[i]);
    cells += rows;
  }
  return LM_OK;
}

lm_status lm_decode_run(lm_step *step, lm_batch *batch, lm_error *err) {
  const lm_decode *decode = (const lm_decode *)step;
  const lm_chunk_extras *extras = batch->payload;
  bool is_patched = extras && extras->patch.text, with_ids = is_patched || decode->among;
  bundle chunks = {0};
  LM_TRY(add_chunk(batch->bytes, &chunks, err));
  for (size_t i = 0; extras && i < extras->count; i++)
    LM_TRY(add_chunk(extras->following[i], &chunks, err));
  LM_TRY(read_chunks(decode, &chunks, with_ids, batch, err));
  if (is_patched) {
    lm_batch *patch = lm_batch_new(0);
    lm_status status =
        patch ? apply_patch(decode, extras->patch, batch, patch, err) : lm_no_memory(err);
    lm_release(patch);
    LM_TRY(status);
  }
  if (with_ids) {
    batch->columns++;
    batch->width--;
    batch->capacity--;
  }
  return decode->names && extras ? add_names(&chunks, extras->names, batch, err) : LM_OK;
}

size_t lm_chunk_weight(lm_cell chunk, lm_slots columns) {
  size_t weight = 0;
  for (const size_t *at = columns.at; at < columns.at + columns.count; at++) {
    if (lm_chunk_directory_size(*at + 1) > chunk.size)
      continue;
    lm_chunk_entry entry = entry_of(chunk, *at);
    if (lm_chunk_entry_end(entry) <= chunk.size)
      weight += lm_encoding_weight(lm_text(chunk.text + entry.start, entry.size));
  }
  return lm_max(weight, chunk.size);
}

lm_status lm_chunk_describe(lm_batch *batch, lm_cell *first, lm_cell *outline, lm_error *err) {
  bundle chunks = {0};
  LM_TRY(add_chunk(batch->bytes, &chunks, err));
  size_t size = lm_chunk_directory_size(chunks.at->head.width);
  for (size_t column = 0; column < chunks.at->head.width; column++)
    size += entry_of(batch->bytes, column).size;
  if (size > batch->bytes.size)
    return damaged(err);
  *outline = lm_text(batch->bytes.text + size, batch->bytes.size - size);
  *first = LM_NULL;
  batch->bytes.size = size;
  chunks.at->picks.count = lm_min(chunks.rows, 1);
  lm_batch_restart(batch, chunks.rows);
  return read_cells(chunks.at, 0, lm_batch_arena(batch), first, err);
}
