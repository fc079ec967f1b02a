/* Adds a column whose values depend on the earlier rows of a partition. Unlike other steps, it
 * remembers: it must be given the batches in order, by one thread. A partition may span many. */
#ifndef LM_RELATIVE_H
#define LM_RELATIVE_H

#include "table/step.h"
#include "value/sum.h"

typedef enum {
  LM_RANK,     /* Where in the partition the first row with the same key stands, from 1. */
  LM_PREVIOUS, /* The cell of the row before. */
  LM_RUNNING,  /* The sum of the cells so far; null until there is one. */
} lm_relation;

/* A cell that outlasts its batch. */
typedef struct {
  lm_cell cell;
  lm_buffer text;
} lm_kept_cell;

typedef struct {
  lm_step step;
  lm_relation relation;
  size_t partition; /* The slot of the partitions' keys, which are never null. */
  size_t slot;
  lm_cell label; /* What messages call it. */

  lm_kept_cell last_key, last_cell; /* Of the row before the next batch. */
  int64_t position, rank;
  lm_sum sum;
  bool has_sum;
} lm_relative;
lm_step_run lm_relative_run;

#endif
