/* Hash index from folded keys to a heap's rows. A null key is not in it.
 * Immutable once built, so threads may read it without locking. */
#ifndef LM_INDEX_H
#define LM_INDEX_H

#include "table/heap.h"

#define LM_INDEX_CLASS "lm.index"

/* Some of the heap's rows, by number, in the heap's order. */
typedef struct {
  const uint32_t *rows;
  size_t count;
} lm_matches;

typedef struct lm_index_entry lm_index_entry;
typedef struct lm_ranges lm_ranges;

/* The rows that have one key are a group. Groups are numbered in the order of their first rows. */
typedef struct lm_index lm_index;
struct lm_index {
  lm_shared shared;
  lm_heap *heap;
  size_t group_count;
  size_t most;      /* No search finds more rows than this. */
  uint32_t *rows;   /* Group by group. */
  uint32_t *starts; /* Of each group in `rows`, and then the end of the last. */
  lm_index_entry *entries;
  size_t mask;
  uint32_t alone;          /* Above every group's number. */
  const lm_ranges *ranges; /* Or NULL (range.h). */
  lm_index *other; /* Or NULL. It has the same rows by other keys, and a search tries both. */
};

/* Indexes `heap`, keeping its own reference. *out is the caller's to release, also on failure. */
LM_MUST_CHECK lm_status lm_index_build(lm_heap *heap, bool by_group, lm_index **out, lm_error *err);

/* Gives a new index its `other`, keeping a reference. Neither has ranges. */
static inline void lm_index_add_other(lm_index *index, lm_index *other) {
  index->other = lm_retain(other);
  index->most = lm_min(index->most + other->most, index->heap->count);
}

/* Finds the groups of `count` keys: LM_NO_ROW for a key that no row has. Unless the index was built
 * `by_group`, a row that is alone in its group is mostly given as its own number plus `alone`,
 * which spares two cache misses. */
void lm_index_probe(const lm_index *index, const lm_cell *keys, size_t count, uint32_t *groups);

/* Adds a column of numbers that order keys as their entries lie in any index. */
typedef struct {
  lm_step step;
  size_t key;
} lm_addresses;
lm_step_run lm_addresses_run;

static inline lm_matches lm_index_group(const lm_index *index, size_t group) {
  uint32_t start = index->starts[group];
  return (lm_matches){index->rows + start, index->starts[group + 1] - start};
}

/* Adds the heap's columns to the batch, from one of `rows` for each of its own. */
LM_MUST_CHECK lm_status lm_index_unpack(const lm_index *index, const uint32_t *rows,
                                        lm_batch *batch, lm_error *err);

#endif
