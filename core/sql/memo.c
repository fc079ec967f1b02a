#include "sql/memo.h"

#include <stdlib.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

/* It starts after a batch or so, and gives up if after a trial it has missed most. */
enum { ENTRIES = 1 << 15, ENTRY_BYTES = 62, START = 1000, TRIAL = 1 << 14 };

struct lm_memo_entry {
  uint8_t key_size, result_size;
  char bytes[ENTRY_BYTES]; /* The key, then the result. */
};

typedef struct {
  size_t size;
  char bytes[ENTRY_BYTES + LM_SLACK];
} key;

/* The only entry that may hold a row's key; or NULL if that is too long. */
static lm_memo_entry *entry_for(const lm_memo *memo, lm_calls calls, size_t row, key *out) {
  char *to = out->bytes;
  *to++ = 0;
  for (size_t i = 0; i < calls.count; i++) {
    lm_cell cell = calls.columns[i].cells[row];
    if (cell.size >= (size_t)(out->bytes + ENTRY_BYTES - to))
      return NULL;
    *to++ = (char)cell.size;
    if (lm_is_fixed(calls.columns[i].type))
      lm_store64(to, (uint64_t)cell.number);
    else
      lm_copy(to, lm_readable(cell), cell.size);
    to += cell.size;
  }
  out->size = (size_t)(to - out->bytes);
  return &memo->entries[XXH3_64bits(out->bytes, out->size) % ENTRIES];
}

static bool recall(const lm_memo *memo, lm_calls calls, size_t row, lm_arena *arena, lm_cell *out) {
  key sought;
  const lm_memo_entry *entry = entry_for(memo, calls, row, &sought);
  if (!entry ||
      !lm_same_text(lm_text(entry->bytes, entry->key_size), lm_text(sought.bytes, sought.size)))
    return false;
  const char *result = entry->bytes + entry->key_size;
  if (!entry->result_size || lm_is_fixed(calls.type)) {
    *out = entry->result_size ? lm_number((int64_t)lm_load64(result)) : LM_NULL;
    return true;
  }
  char *copy = lm_reserve(arena, entry->result_size);
  if (copy)
    lm_commit(arena, lm_copy(copy, result, entry->result_size));
  *out = lm_text(copy, entry->result_size);
  return copy != NULL;
}

size_t lm_memo_recall(lm_memo *memo, lm_calls calls, size_t rows, lm_arena *arena, lm_cell *results,
                      uint32_t *unknown) {
  if (memo->asked > TRIAL && memo->missed > memo->asked / 4 * 3)
    lm_memo_free(memo);
  else if (!memo->entries && memo->asked > START)
    memo->entries = calloc(ENTRIES + 1, sizeof *memo->entries); /* The last is slack. */
  size_t count = 0;
  for (uint32_t row = 0; row < rows; row++)
    if (!memo->entries || !recall(memo, calls, row, arena, &results[row]))
      unknown[count++] = row;
  memo->asked += rows;
  memo->missed += count;
  return count;
}

void lm_memo_note(lm_memo *memo, lm_calls calls, size_t row, lm_cell result) {
  key found;
  lm_memo_entry *entry = memo->entries ? entry_for(memo, calls, row, &found) : NULL;
  if (!entry || found.size + result.size > ENTRY_BYTES)
    return;
  entry->key_size = (uint8_t)found.size;
  entry->result_size = (uint8_t)result.size;
  const void *bytes = lm_is_fixed(calls.type) ? (const void *)&result.number : lm_readable(result);
  memcpy(mempcpy(entry->bytes, found.bytes, found.size), bytes, result.size);
}

void lm_memo_free(lm_memo *memo) {
  free(memo->entries);
  memo->entries = NULL;
}
