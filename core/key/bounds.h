/* Keys that cut a heap's rows into ranges of about one size, and the search for a key's range.
 * Range i holds the keys above bound i - 1, up to and including bound i. */
#ifndef LM_BOUNDS_H
#define LM_BOUNDS_H

#include "table/heap.h"

typedef struct lm_bounds lm_bounds;
struct lm_bounds {
  size_t count;
  lm_cell shared;     /* What all start with. */
  uint64_t *prefixes; /* Of what follows that, padded to `span` with the largest number. */
  size_t span;        /* A power of two above `count`. */
  lm_bounds **tied;   /* At the first of the bounds that a prefix cannot tell from a key: those. */
};

/* Bounds, in `arena`, for at most `ranges` ranges, which is from 2 to the heap's count; or NULL. */
lm_bounds *lm_bounds_sample(lm_arena *arena, const lm_heap *heap, size_t ranges);

/* Finds the range of each record. */
void lm_bounds_find(const lm_bounds *bounds, const lm_record *records, size_t count, uint32_t *out);

#endif
