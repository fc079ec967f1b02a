#include "fuse/decisions.h"

#include "value/conflicts.h"

#include <stdlib.h>
#include <xxhash.h>

size_t lm_decisions_seek(const lm_batch *decisions, lm_cell key) {
  const lm_cell *keys = decisions->columns[LM_DECIDED_KEY].cells;
  size_t low = 0, high = decisions->rows;
  while (low < high) {
    size_t middle = low + (high - low) / 2;
    if (lm_compare(LM_BYTES, keys[middle], key) < 0)
      low = middle + 1;
    else
      high = middle;
  }
  return low;
}

char *lm_put_hex(char *to, lm_cell bytes) {
  static const char digits[] = "0123456789abcdef";
  for (size_t at = 0; at < bytes.size; at++) {
    *to++ = digits[(uint8_t)bytes.text[at] >> 4];
    *to++ = digits[(uint8_t)bytes.text[at] & 15];
  }
  return to;
}

static int by_hash(const void *a, const void *b) {
  return memcmp(a, b, sizeof(uint64_t));
}

bool lm_basis(lm_arena *arena, lm_cell entries, lm_cell *out) {
  size_t count = 0, distinct = 0;
  lm_conflict entry;
  for (lm_cell rest = entries; lm_conflict_next(&rest, &entry);)
    count++;
  uint64_t *hashes = lm_alloc(arena, count + 1, sizeof *hashes);
  char *text = lm_alloc(arena, 2, sizeof *hashes);
  if (!hashes || !text)
    return false;
  for (size_t i = 0; i < count; i++) {
    lm_cell before = entries;
    lm_conflict_next(&entries, &entry);
    hashes[i] = XXH3_64bits(before.text, before.size - entries.size);
  }
  qsort(hashes, count, sizeof *hashes, by_hash);
  for (size_t i = 0; i < count; i++)
    if (!distinct || hashes[i] != hashes[distinct - 1])
      hashes[distinct++] = hashes[i];
  uint64_t digest = XXH3_64bits(hashes, distinct * sizeof *hashes);
  *out = lm_text_until(text, lm_put_hex(text, lm_text((const char *)&digest, sizeof digest)));
  return true;
}
