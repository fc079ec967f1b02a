/* Groups of rows by key, each with its aggregates so far. One thread at a time. */
#ifndef LM_DERIVE_TALLY_H
#define LM_DERIVE_TALLY_H

#include "base/idle.h"
#include "derive/aggregate.h"

typedef struct {
  size_t slot;
  lm_aggregation aggregation;
  lm_cell label; /* What messages call it. */
} lm_aggregate;

typedef struct {
  size_t key; /* The slot of the keys, which are never null. */
  size_t count;
  lm_aggregate *aggregates;
} lm_grouping;

typedef struct {
  lm_idler head;
  const lm_grouping *grouping;
  size_t groups, capacity;
  size_t rows; /* How many it has taken. */
  lm_keeper keeper;
  lm_type *types;    /* Of the aggregates' columns. */
  char *records;     /* For each group its key and then its partials, to cost one cache miss. */
  uint32_t *entries; /* Some of a key's hash, above its group's number from 1; or 0. */
  size_t mask;       /* Of a place among the entries. */
} lm_group_tally;

/* A tally with room for `capacity` groups, or NULL. Release it with lm_release. With `copies` it
 * can outlast the batches it takes. */
lm_group_tally *lm_group_tally_new(const lm_grouping *grouping, size_t capacity, bool copies);

/* Takes the rows of `batch`. There must be room for each to be a new group. */
LM_MUST_CHECK lm_status lm_group_tally_take(lm_group_tally *tally, lm_batch *batch, lm_error *err);

/* Starts `batch` anew with one row for each group, in the order met: the key, then the aggregates.
 * The batch holds the tally, which takes no more rows. */
LM_MUST_CHECK lm_status lm_group_tally_give(lm_group_tally *tally, lm_batch *batch, lm_error *err);

#endif
