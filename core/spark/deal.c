#include "spark/deal.h"

#include <xxhash.h>

const char *lm_deal_cell(const lm_map *map, lm_arena *arena, lm_type from, lm_cell cell,
                         lm_cell *out) {
  (void)arena;
  if (from != LM_BYTES)
    return "is not a key";
  *out = lm_number((int64_t)(XXH3_64bits(cell.text, cell.size) % ((const lm_deal *)map)->tasks));
  return NULL;
}
