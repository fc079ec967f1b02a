#include "fuse/decisions.h"

#include "value/conflicts.h"
#include "value/convert.h"
#include "value/order.h"
#include "value/print.h"

#include <stdlib.h>
#include <xxhash.h>

bool lm_decisions_find(lm_decided *decided, lm_cell key) {
  const lm_cell *keys = decided->all->columns[LM_DECIDED_KEY].cells;
  size_t low = decided->end, count = decided->all->rows;
  if (low < count && lm_compare(LM_BYTES, keys[low], key) < 0)
    low += lm_count_before(keys + low, count - low, key);
  decided->first = decided->end = low;
  while (decided->end < count && lm_same_text(keys[decided->end], key))
    decided->end++;
  return decided->end > low;
}

static bool is_on(lm_decided decided, size_t at, lm_cell column) {
  return lm_same_text(decided.all->columns[LM_DECIDED_COLUMN].cells[at], column);
}

bool lm_decisions_concern(lm_decided decided, lm_cell column) {
  for (size_t at = decided.first; at < decided.end; at++)
    if (is_on(decided, at, column))
      return true;
  return false;
}

bool lm_decisions_rule(lm_decided decided, lm_disputed cell, lm_arena *arena, lm_ruling *out) {
  const lm_column *all = decided.all->columns;
  lm_cell basis;
  *out = (lm_ruling){.holds = false};
  if (!lm_basis(arena, cell.entries, &basis))
    return false;
  for (size_t at = decided.first; at < decided.end && !out->holds; at++) {
    if (!is_on(decided, at, cell.column) || !lm_same_text(basis, all[LM_DECIDED_BASIS].cells[at]))
      continue;
    lm_cell source = all[LM_DECIDED_SOURCE].cells[at];
    lm_cell value = source.size ? LM_NULL : all[LM_DECIDED_VALUE].cells[at];
    const char *unfit =
        value.size ? lm_convert(arena, cell.zone, LM_TEXT, value, cell.type, &value) : NULL;
    if (unfit == lm_out_of_memory)
      return false;
    *out = (lm_ruling){!unfit, source, value};
  }
  return true;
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
  *out =
      lm_text_until(text, lm_print_hex(text, lm_text((const char *)&digest, sizeof digest), 'a'));
  return true;
}
