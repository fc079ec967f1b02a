/* Turns rows into records (heap.h), on any thread and in the memory where a heap will keep them. */
#ifndef LM_PACK_H
#define LM_PACK_H

#include "base/idle.h"
#include "table/heap.h"

/* Leaves a batch no columns, and an lm_packed as its payload. `step.uses` is a heap like the one
 * that will adopt it, and `slots` has one slot for each column of the source. */
typedef struct {
  lm_step step;
  size_t key, source;
  lm_slots slots;
  lm_idle pieces; /* Of memory that no thread is filling. */
} lm_pack;
lm_step_run lm_pack_run;

/* Makes the step ready to run. */
void lm_pack_open(lm_pack *pack);

#endif
