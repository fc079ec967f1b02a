/* Hash index from folded keys to a heap's rows. A null key is not in it.
 * Immutable once built, so threads may read it without locking. */
#ifndef LM_INDEX_H
#define LM_INDEX_H

#include "table/heap.h"

#define LM_INDEX_CLASS "lm.index"

/* The rows that have one key: `first`, then through the index's `next`, in the heap's order. */
typedef struct {
  uint32_t first; /* LM_NO_ROW when there is none. */
  uint32_t count;
} lm_matches;

typedef struct lm_index_entry lm_index_entry;

typedef struct {
  lm_shared shared;
  lm_heap *heap;
  uint32_t *next; /* For each row, the next with its key, or LM_NO_ROW. */
  lm_index_entry *entries;
  size_t mask;
} lm_index;

/* Indexes `heap`, keeping its own reference. *out is the caller's to release, also on failure. */
LM_MUST_CHECK lm_status lm_index_build(lm_heap *heap, lm_index **out, lm_error *err);

/* Looks up `count` keys. */
void lm_index_probe(const lm_index *index, const lm_cell *keys, size_t count, lm_matches *out);

#endif
