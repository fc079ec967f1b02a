/* Gives a heap's rows back in key order. It deals them into ranges of keys, each about a batch;
 * a step then orders one range while it is in the cache. Rows with one key come in one batch, in
 * the order in which they were added. */
#ifndef LM_SORTER_H
#define LM_SORTER_H

#include "table/heap.h"

/* Fills a batch with the range whose number is its `sequence`: keys, sources' numbers, then the
 * heap's columns. `step.uses` is the heap. */
typedef struct {
  lm_step step;
  size_t range_count;
  size_t *starts;     /* Of each range in `records`, and of the end. */
  lm_record *records; /* By range. */
} lm_sorter;
lm_step_run lm_sorter_run;

/* Deals the rows into ranges of about `rows` rows, or fewer if those would exceed `bytes`. */
LM_MUST_CHECK lm_status lm_sorter_deal(lm_sorter *sorter, size_t rows, size_t bytes, lm_error *err);

#endif
