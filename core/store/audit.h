/* A step that takes stock of the ids in one slot, which holds bytes. */
#ifndef LM_AUDIT_H
#define LM_AUDIT_H

#include "table/step.h"

/* It counts the ids that are not above the one before them in their batch, and sums all their
 * hashes, which tells one set of ids from another whatever their order. */
enum { LM_AUDIT_FALLS, LM_AUDIT_SUM, LM_AUDIT_COUNTS };

typedef struct {
  lm_step step;
  size_t slot;
} lm_audit;
lm_step_run lm_audit_run;

#endif
