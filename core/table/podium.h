/* Thins out rows of which only the first few of each partition, in some order, are wanted. Which
 * others it lets through depends on the threads, so the rows must still be ranked. */
#ifndef LM_PODIUM_H
#define LM_PODIUM_H

#include "base/idle.h"
#include "table/leaders.h"

enum { LM_MOST_PLACES = 100 };

/* Drops the rows that the first column of the order puts behind `wanted` others of their partition.
 * Each thread remembers the partitions that it has room for, and lets the rows of others through.
 */
typedef struct {
  lm_step step;
  size_t key; /* Bytes that are equal within a partition. */
  lm_ordering first;
  size_t wanted; /* From 1 to LM_MOST_PLACES. */
  size_t bytes;  /* What each thread may hold. */
  lm_idle idle;
} lm_podium;
lm_step_run lm_podium_run;

/* Makes the step ready to run. */
void lm_podium_open(lm_podium *podium);

#endif
