/* Puts the batches of one file in the form that all the files of a source share. */
#ifndef LM_ARRANGE_H
#define LM_ARRANGE_H

#include "table/step.h"

/* Leaves only the given slots, in that order, and drops the first `dropped` rows. Unlike
 * lm_select, it takes along the faults that are not settled yet. */
typedef struct {
  lm_step step;
  lm_slots slots;
  lm_slots
      origins; /* For each of those, the slot that its faults name: its own, or before a cast. */
  size_t dropped;
} lm_arrange;
lm_step_run lm_arrange_run;

#endif
