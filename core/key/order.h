/* Sorts records by key, keeping the order of equal ones. Made for as many as fit the cache. */
#ifndef LM_ORDER_H
#define LM_ORDER_H

#include "table/heap.h"

/* Eight bytes of `key` from `depth` on, as a number that orders as keys do. Where two such numbers
 * are equal, the keys are too, unless lm_prefix_is_partial. */
static inline uint64_t lm_key_prefix(lm_cell key, size_t depth) {
  size_t rest = key.size - depth;
  return __builtin_bswap64(lm_load_up_to(key.text + depth, lm_min(rest, 7))) | lm_min(rest, 8);
}

static inline bool lm_prefix_is_partial(uint64_t prefix) {
  return (prefix & 0xFF) == 8;
}

/* Takes its working memory from `arena`. False without memory. */
bool lm_order_records(lm_arena *arena, lm_record *records, size_t count);

#endif
