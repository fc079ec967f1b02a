/* Groups of rows by key, each with its aggregates so far. One thread at a time.
 * An aggregate has the type of the column it is made from, and ignores nulls. So what one tally
 * gives, another can take as rows, in any order; only lists are made in one go. */
#ifndef LM_DERIVE_TALLY_H
#define LM_DERIVE_TALLY_H

#include "base/idle.h"
#include "table/batch.h"

typedef enum {
  LM_AGGREGATE_SUM,   /* Of decimals. */
  LM_AGGREGATE_COUNT, /* Adds up bigints that count rows. Never null. */
  LM_AGGREGATE_MIN,
  LM_AGGREGATE_MAX,
  LM_AGGREGATE_LIST, /* A list of the values. The rows must come in one batch, in key order. */
} lm_aggregation;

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

typedef struct lm_group_state lm_group_state;

typedef struct {
  lm_idler head;
  const lm_grouping *grouping;
  size_t groups, capacity;
  size_t rows;  /* How many it has taken. */
  size_t bytes; /* Of the text it has copied. */
  bool copies;  /* Whether it can outlast the batches it takes. */
  lm_cell *keys;
  lm_group_state *states; /* One for each aggregate. */
  uint64_t *entries;      /* Half of a key's hash, above its group's number from 1; or 0. */
  size_t mask;
} lm_group_tally;

/* A tally with room for `capacity` groups, or NULL. Release it with lm_release. */
lm_group_tally *lm_group_tally_new(const lm_grouping *grouping, size_t capacity, bool copies);

/* Takes the rows of `batch`. There must be room for each to be a new group. */
LM_MUST_CHECK lm_status lm_group_tally_take(lm_group_tally *tally, lm_batch *batch, lm_error *err);

/* Starts `batch` anew with one row for each group, in the order met: the key, then the aggregates.
 * The batch holds the tally, which takes no more rows. */
LM_MUST_CHECK lm_status lm_group_tally_give(lm_group_tally *tally, lm_batch *batch, lm_error *err);

#endif
