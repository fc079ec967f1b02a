#include "change/among.h"

#include "value/order.h"

#include <stdlib.h>

static int compare_ids(const void *a, const void *b) {
  return lm_compare(LM_BYTES, *(const lm_cell *)a, *(const lm_cell *)b);
}

size_t lm_order_ids(lm_cell *ids, size_t count) {
  qsort(ids, count, sizeof *ids, compare_ids);
  size_t kept = 0;
  for (size_t i = 0; i < count; i++)
    if (!kept || !lm_same_text(ids[kept - 1], ids[i]))
      ids[kept++] = ids[i];
  return kept;
}

static bool is_wanted(const lm_among *among, lm_cell wanted, lm_cell id) {
  return lm_same_text(wanted,
                      among->prefixes ? lm_text(id.text, lm_min(id.size, wanted.size)) : id);
}

uint32_t *lm_among_find(lm_arena *arena, const lm_among *among, const lm_cell *ids, size_t rows,
                        size_t *count) {
  uint32_t *found = lm_alloc(arena, rows, sizeof *found);
  *count = 0;
  if (!found || !rows)
    return found;
  /* A prefix of the first id comes just before it. */
  size_t next = lm_count_before(among->ids, among->count, ids[0]), row = 0;
  for (next -= next > 0; next < among->count && row < rows; next++) {
    row += lm_count_before(ids + row, rows - row, among->ids[next]);
    for (; row < rows && is_wanted(among, among->ids[next], ids[row]); row++)
      found[(*count)++] = (uint32_t)row;
  }
  return found;
}
