#include "hook/memo.h"

#include "key/short.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

enum {
  PLACES = 1 << 16,
  MAX_ENTRIES = PLACES / 2,
  MAX_BYTES = 4 << 20,
  MAX_PROBES = 16,
  TRIAL = 1 << 15, /* Lookups between two judgements. */
  LEAST_HITS = TRIAL / 5,
};

struct lm_memo_entry {
  lm_result result;
  size_t size;
  char bytes[]; /* The value, then the result's text. */
};

static inline size_t hash_of(lm_type type, lm_cell value) {
  if (lm_is_fixed(type) || !value.size)
    return lm_short_key_hash((lm_short_key){(uint64_t)lm_number_or(value, 0), 0});
  return value.size > sizeof(lm_short_key) ? XXH3_64bits(value.text, value.size)
                                           : lm_short_key_hash(lm_short_key_of(value));
}

static inline bool is_for(const lm_memo_entry *entry, lm_type type, lm_cell value) {
  return lm_is_fixed(type) && value.size
             ? entry->size && (int64_t)lm_load64(entry->bytes) == value.number
             : lm_same_text(lm_text(entry->bytes, entry->size), value);
}

static bool is_worthwhile(lm_memo *memo) {
  if (!memo->table)
    memo->table = lm_alloc_zeros(&memo->arena, PLACES + MAX_PROBES, sizeof(lm_memo_entry *));
  if (++memo->lookups < TRIAL)
    return memo->table != NULL;
  bool paid = memo->hits >= LEAST_HITS;
  memo->lookups = memo->hits = 0;
  return paid;
}

static bool copy_out(lm_result result, lm_arena *arena, lm_result *out) {
  *out = result;
  if (lm_is_fixed(result.type) || !result.cell.size)
    return true;
  char *text = lm_reserve(arena, result.cell.size);
  if (text)
    lm_commit(arena, lm_copy(text, result.cell.text, result.cell.size));
  out->cell.text = text;
  return text != NULL;
}

bool lm_memo_find(lm_memo *memo, lm_type type, lm_cell value, lm_arena *arena, lm_result *out) {
  memo->vacancy = NULL;
  if (!memo->off && !is_worthwhile(memo))
    lm_memo_close(memo);
  if (memo->off)
    return false;
  lm_memo_entry **place = memo->table + hash_of(type, value) % PLACES;
  for (size_t probes = 0; probes < MAX_PROBES; probes++, place++) {
    const lm_memo_entry *entry = *place;
    if (!entry) {
      memo->vacancy = place;
      break;
    }
    if (is_for(entry, type, value)) {
      memo->hits++;
      return copy_out(entry->result, arena, out);
    }
  }
  return false;
}

void lm_memo_keep(lm_memo *memo, lm_type type, lm_cell value, lm_result result) {
  size_t size = sizeof(lm_memo_entry) + value.size + result.cell.size;
  if (!memo->vacancy || memo->entries == MAX_ENTRIES || memo->bytes + size > MAX_BYTES)
    return;
  lm_memo_entry *entry = lm_alloc(&memo->arena, 1, size);
  if (!entry)
    return;
  entry->result = result;
  entry->size = value.size;
  memcpy(entry->bytes, lm_is_fixed(type) ? (const char *)&value.number : lm_readable(value),
         value.size);
  if (!lm_is_fixed(result.type) && result.cell.size)
    entry->result.cell.text = memcpy(entry->bytes + value.size, result.cell.text, result.cell.size);
  *memo->vacancy = entry;
  memo->entries++;
  memo->bytes += size;
}

void lm_memo_close(lm_memo *memo) {
  lm_arena_free(&memo->arena);
  *memo = (lm_memo){.off = true};
}
