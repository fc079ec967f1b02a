/* Groups of rows that are equal in some columns, each with its aggregates so far. One thread at a
 * time. */
#ifndef LM_DERIVE_TALLY_H
#define LM_DERIVE_TALLY_H

#include "base/idle.h"
#include "derive/records.h"
#include "table/step.h"

typedef struct {
  size_t slot;
  lm_aggregation aggregation;
  lm_cell label; /* What messages call it. */
} lm_aggregate;

typedef struct {
  lm_slots by; /* Spelled. A null is a value like any other. */
  lm_slot_set by_set;
  lm_type *by_types;
  bool is_sorted; /* Each group's rows lie together. */
  size_t count;
  lm_aggregate *aggregates;
} lm_grouping;

typedef struct {
  lm_idler head;
  const lm_grouping *grouping;
  size_t rows; /* How many it has taken. */
  lm_keeper keeper;
  lm_group_records groups;
  lm_type *types; /* Of the aggregates' columns. */
} lm_group_tally;

/* A tally with room for `capacity` groups, or NULL. Release it with lm_release. With `copies` it
 * can outlast the batches it takes. */
lm_group_tally *lm_group_tally_new(const lm_grouping *grouping, size_t capacity, bool copies);

/* Takes the rows of `batch`. There must be room for each to be a new group. */
LM_MUST_CHECK lm_status lm_group_tally_take(lm_group_tally *tally, lm_batch *batch, lm_error *err);

/* Starts `batch` anew with one row for each group, in the order met: the columns of `by`, then
 * the aggregates. The batch holds the tally, which takes no more rows. */
LM_MUST_CHECK lm_status lm_group_tally_give(lm_group_tally *tally, lm_batch *batch, lm_error *err);

#endif
