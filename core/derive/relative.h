/* Where sorted rows stand in their partitions. Unlike other steps, these remember: each must be
 * given the batches in order, by one thread. A partition may span many. */
#ifndef LM_RELATIVE_H
#define LM_RELATIVE_H

#include "derive/queue.h"
#include "table/step.h"

/* What a row starts. Peers are the rows of a partition that tie in its order. */
typedef enum { LM_STARTS_NOTHING, LM_STARTS_PEERS, LM_STARTS_PARTITION } lm_start;

/* Adds a column of lm_start, by which slots differ from those of the row before. */
typedef struct {
  lm_step step;
  lm_slots slots;
  size_t partitioning; /* So many of the first slots tell partitions apart, and the rest peers. */
  lm_queue *lasts;     /* For each slot, the cell of the row before the next batch. */
  bool has_started;
} lm_starts;
lm_step_run lm_starts_run;

typedef enum {
  LM_ROW_NUMBER,
  LM_RANK,       /* The number of the first of the peers. */
  LM_DENSE_RANK, /* The number of the peers, among the partition's sets of them. */
} lm_ranking;

/* Adds a column that counts from 1 in each partition. */
typedef struct {
  lm_step step;
  lm_ranking ranking;
  size_t starts; /* The slot of lm_starts. */
  int64_t position, rank;
} lm_ranks;
lm_step_run lm_ranks_run;

#endif
