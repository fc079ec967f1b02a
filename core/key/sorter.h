/* Gives a heap's rows back in key order. It deals them into ranges of keys, each about a batch;
 * a step then orders one range while it is in the cache. Rows with one key come in one batch, in
 * the order in which they were added. */
#ifndef LM_SORTER_H
#define LM_SORTER_H

#include "table/heap.h"

typedef struct {
  lm_shared shared;
  lm_heap *heap;
  size_t range_count, given;
  size_t *starts;     /* Of each range in `records`, and of the end. */
  lm_record *records; /* By range. */
} lm_sorter;

/* Deals the rows into ranges of about `rows` rows, or fewer if those would exceed `bytes`.
 * *out is the caller's to release, also on failure. */
LM_MUST_CHECK lm_status lm_sorter_new(lm_heap *heap, size_t rows, size_t bytes, lm_sorter **out,
                                      lm_error *err);

/* Makes a new batch stand for the next range, for one of the steps below. There must be one. */
LM_MUST_CHECK lm_status lm_sorter_next(lm_sorter *sorter, lm_batch *batch, lm_error *err);

/* Fills such a batch with its rows: keys, sources' numbers, then the heap's columns. */
lm_step_run lm_sorted_rows_run;

/* Sets its bytes to the block of its rows, and leaves it one row that holds the first key. */
lm_step_run lm_sorted_block_run;

#endif
