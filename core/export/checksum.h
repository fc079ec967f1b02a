/* Tells one set of rows from another. */
#ifndef LM_CHECKSUM_H
#define LM_CHECKSUM_H

#include "table/step.h"

/* Counts the rows, and adds up their hashes, so neither their order nor their batches matter. */
typedef struct {
  lm_step step;
  lm_slots slots;
} lm_checksum;
lm_step_run lm_checksum_run;

#endif
