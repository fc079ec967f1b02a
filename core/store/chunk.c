#include "store/chunk.h"

#include "store/encoding.h"

#include <xxhash.h>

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

static lm_status decode_column(lm_batch *batch, size_t width, size_t column, lm_error *err) {
  if (column >= width) {
    const lm_cell *nulls = lm_alloc_zeros(lm_batch_arena(batch), batch->rows, sizeof *nulls);
    return nulls ? lm_batch_share(batch, (lm_column){LM_TEXT, nulls}, err) : lm_no_memory(err);
  }
  lm_chunk_entry entry;
  memcpy(&entry, batch->bytes.text + lm_chunk_directory_size(column), sizeof entry);
  if ((size_t)entry.start + entry.size > batch->bytes.size)
    return damaged(err);
  lm_cell bytes = lm_text(batch->bytes.text + entry.start, entry.size);
  if (XXH3_64bits(bytes.text, bytes.size) != entry.checksum)
    return damaged(err);
  lm_status status = lm_encoding_read(batch, bytes);
  if (status == LM_ENOMEM)
    return lm_no_memory(err);
  return status ? damaged(err) : LM_OK;
}

lm_status lm_decode_run(lm_step *step, lm_batch *batch, lm_error *err) {
  const lm_decode *decode = (const lm_decode *)step;
  lm_chunk_head head;
  if (batch->bytes.size < sizeof head)
    return damaged(err);
  memcpy(&head, batch->bytes.text, sizeof head);
  if (lm_chunk_directory_size(head.width) > batch->bytes.size || head.rows > MAX_ROWS ||
      directory_checksum(batch->bytes.text, head.width) != head.checksum)
    return damaged(err);
  lm_batch_restart(batch, head.rows);
  size_t count = decode->all ? head.width : decode->columns.count;
  for (size_t i = 0; i < count; i++)
    LM_TRY(decode_column(batch, head.width, decode->all ? i : decode->columns.at[i], err));
  return LM_OK;
}
