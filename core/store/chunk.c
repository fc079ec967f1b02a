#include "store/chunk.h"

#include "base/hash.h"
#include "change/patch.h"
#include "store/encoding.h"

/* A batch is cut long before this; the limit keeps a damaged count from exhausting memory. */
enum { MAX_ROWS = 1 << 26, MAX_BYTES = 1000000000 };

static uint64_t directory_checksum(const char *chunk, size_t width) {
  return XXH3_64bits(chunk + sizeof(uint64_t), lm_chunk_directory_size(width) - sizeof(uint64_t));
}

lm_status lm_encode_run(lm_step *step, lm_batch *batch, lm_error *err) {
  (void)step;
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
  char *chunk = plans ? lm_alloc(arena, size + LM_SLACK, 1) : NULL;
  if (!chunk)
    return lm_no_memory(err);

  lm_chunk_head *head = (lm_chunk_head *)(void *)chunk;
  lm_chunk_entry *entries = (lm_chunk_entry *)(head + 1);
  size_t start = lm_chunk_directory_size(batch->width);
  for (size_t slot = 0; slot < batch->width; start += plans[slot++].size) {
    lm_encoding_write(&plans[slot], chunk + start);
    entries[slot] = (lm_chunk_entry){XXH3_64bits(chunk + start, plans[slot].size), (uint32_t)start,
                                     (uint32_t)plans[slot].size};
  }
  head->rows = (uint32_t)batch->rows;
  head->width = (uint32_t)batch->width;
  head->checksum = directory_checksum(chunk, batch->width);
  batch->bytes = lm_text(chunk, size);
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
} open_chunk;

static lm_status read_head(lm_cell bytes, open_chunk *chunk, lm_error *err) {
  lm_chunk_head head;
  if (bytes.size < sizeof head)
    return damaged(err);
  memcpy(&head, bytes.text, sizeof head);
  if (lm_chunk_directory_size(head.width) > bytes.size || head.rows > MAX_ROWS ||
      directory_checksum(bytes.text, head.width) != head.checksum)
    return damaged(err);
  *chunk = (open_chunk){.bytes = bytes, .head = head, .picks.of = head.rows};
  return LM_OK;
}

static lm_status read_column(const open_chunk *chunk, size_t column, lm_batch *batch,
                             lm_error *err) {
  if (column >= chunk->head.width)
    return damaged(err);
  lm_chunk_entry entry;
  memcpy(&entry, chunk->bytes.text + lm_chunk_directory_size(column), sizeof entry);
  if ((size_t)entry.start + entry.size > chunk->bytes.size)
    return damaged(err);
  lm_cell bytes = lm_text(chunk->bytes.text + entry.start, entry.size);
  if (XXH3_64bits(bytes.text, bytes.size) != entry.checksum)
    return damaged(err);
  lm_status status = lm_encoding_read(batch, bytes, chunk->picks);
  if (status == LM_ENOMEM)
    return lm_no_memory(err);
  return status ? damaged(err) : LM_OK;
}

/* Starts the batch with the ids of the wanted rows. */
static lm_status read_ids(const lm_decode *decode, open_chunk *chunk, lm_batch *batch,
                          lm_error *err) {
  LM_TRY(read_column(chunk, 0, batch, err));
  if (batch->columns[0].type != LM_BYTES)
    return damaged(err);
  if (!decode->among)
    return LM_OK;
  size_t count;
  chunk->picks.rows = lm_among_find(lm_batch_arena(batch), decode->among, batch->columns[0].cells,
                                    batch->rows, &count);
  return chunk->picks.rows ? lm_batch_take(batch, chunk->picks.rows, count, err)
                           : lm_no_memory(err);
}

static lm_status read_chunk(const lm_decode *decode, lm_cell bytes, bool with_ids,
                            open_chunk *chunk, lm_batch *batch, lm_error *err) {
  LM_TRY(read_head(bytes, chunk, err));
  lm_batch_restart(batch, chunk->head.rows);
  if (with_ids)
    LM_TRY(read_ids(decode, chunk, batch, err));
  size_t count = decode->all ? chunk->head.width : decode->columns.count;
  for (size_t i = 0; i < count; i++) {
    size_t column = decode->all ? i : decode->columns.at[i];
    LM_TRY(with_ids && !column ? lm_batch_share(batch, batch->columns[0], err)
                               : read_column(chunk, column, batch, err));
  }
  return LM_OK;
}

static lm_status apply_patch(const lm_decode *decode, lm_batch *batch, lm_batch *patch,
                             lm_error *err) {
  open_chunk chunk;
  LM_TRY(read_chunk(decode, *(const lm_cell *)batch->payload, true, &chunk, patch, err));
  LM_TRY(read_column(&chunk, chunk.head.width - 1, patch, err));
  return lm_batch_patch(batch, patch, err);
}

lm_status lm_decode_run(lm_step *step, lm_batch *batch, lm_error *err) {
  const lm_decode *decode = (const lm_decode *)step;
  bool with_ids = batch->payload || decode->among;
  open_chunk chunk;
  LM_TRY(read_chunk(decode, batch->bytes, with_ids, &chunk, batch, err));
  if (batch->payload) {
    lm_batch *patch = lm_batch_new(0);
    lm_status status = patch ? apply_patch(decode, batch, patch, err) : lm_no_memory(err);
    lm_release(patch);
    LM_TRY(status);
  }
  if (with_ids) {
    batch->columns++;
    batch->width--;
    batch->capacity--;
  }
  return LM_OK;
}

lm_status lm_chunk_first_id(lm_batch *batch, lm_cell *out, lm_error *err) {
  open_chunk chunk;
  LM_TRY(read_head(batch->bytes, &chunk, err));
  lm_batch_restart(batch, lm_min(chunk.head.rows, 1));
  LM_TRY(read_column(&chunk, 0, batch, err));
  *out = batch->rows ? batch->columns[0].cells[0] : LM_NULL;
  lm_batch_restart(batch, chunk.head.rows);
  return LM_OK;
}
