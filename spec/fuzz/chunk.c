/* Decodes any bytes as a chunk and its patch. It first makes their checksums right, which no
 * mutation would. What can be read must also come back the same from the encoder. */
#include "store/chunk.h"
#include "change/patch.h"

#include "reading.h"

#include <xxhash.h>

/* A few bytes can stand for millions of equal cells, which is slow and shows nothing new. */
enum { MOST_ROWS = 300 };

static lm_cell sealed(lm_arena *arena, const uint8_t *bytes, size_t size) {
  char *chunk = lm_alloc(arena, size + LM_SLACK, 1);
  require(chunk);
  memcpy(chunk, bytes, size);
  lm_chunk_head *head = (lm_chunk_head *)(void *)chunk;
  if (size >= sizeof *head && lm_chunk_directory_size(head->width) <= size) {
    lm_chunk_entry *entries = (lm_chunk_entry *)(head + 1);
    for (size_t i = 0; i < head->width; i++)
      if ((size_t)entries[i].start + entries[i].size <= size)
        entries[i].checksum = XXH3_64bits(chunk + entries[i].start, entries[i].size);
    head->rows %= MOST_ROWS;
    head->checksum =
        XXH3_64bits(&head->rows, lm_chunk_directory_size(head->width) - sizeof(uint64_t));
  }
  return lm_text(chunk, size);
}

static void require_round_trip(lm_batch *batch) {
  lm_batch *again = lm_batch_new(0);
  lm_error err;
  require(lm_batch_spell(batch, LM_ALL_SLOTS, &err) == LM_OK);
  require(again && lm_encode_run(&(lm_encode){.outlined = true}.step, batch, &err) == LM_OK);
  again->bytes = batch->bytes;
  require(lm_decode_run(&(lm_decode){.all = true}.step, again, &err) == LM_OK);
  require(lm_batch_spell(again, LM_ALL_SLOTS, &err) == LM_OK);
  require(again->rows == batch->rows && again->width == batch->width);
  for (size_t row = 0; row < batch->rows; row++)
    require(lm_same_row(batch->columns, row, again->columns, row, batch->width));
  lm_release(again);
}

/* With `cut` below `size`, the bytes from there on are the patch. */
static void decode(lm_decode *how, const uint8_t *bytes, size_t size, size_t cut) {
  lm_batch *batch = lm_batch_new(0);
  require(batch);
  batch->bytes = sealed(lm_batch_arena(batch), bytes, cut);
  lm_chunk_extras extras = {.patch = sealed(lm_batch_arena(batch), bytes + cut, size - cut)};
  if (how->all) /* It follows the chunk instead. */
    extras = (lm_chunk_extras){.following = {extras.patch}, .count = 1};
  batch->payload = cut < size ? &extras : NULL;
  lm_error err;
  if (lm_decode_run(&how->step, batch, &err) == LM_OK && batch->rows)
    require_round_trip(batch);
  lm_release(batch);
}

/* The first bytes, which are the checksum's, say where the patch starts. */
int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size) {
  size_t cut = size >= sizeof(uint32_t) ? lm_min(size, lm_load32(bytes)) : size;
  size_t columns[] = {0, 1};
  static const char id[LM_SLACK + 1] = "b";
  lm_among among = {.ids = &(lm_cell){.text = id, .size = 1}, .count = 1, .prefixes = true};
  decode(&(lm_decode){.all = true}, bytes, cut, cut);
  decode(&(lm_decode){.all = true}, bytes, size, cut);
  decode(&(lm_decode){.columns = {2, columns}}, bytes, size, cut);
  decode(&(lm_decode){.columns = {2, columns}, .among = &among}, bytes, size, cut);
  return 0;
}
