/* Steps that turn rows into groups: what they are grouped by, then their aggregates (tally.h). */
#ifndef LM_GROUP_H
#define LM_GROUP_H

#include "derive/tally.h"
#include "table/step.h"

/* Without a `limit`, it groups each batch by itself. With one, it thins rows out before they are
 * sorted: each thread gathers up to that many groups over many batches, and passes them on in
 * place of some later batch. A key may then come out many times, and in no particular order. */
typedef struct {
  lm_step step;
  lm_grouping grouping;
  size_t limit;
  lm_idle idle;      /* The tallies that no thread is filling. */
  atomic_int pause;  /* For this many more batches, gathering is not worth trying... */
  atomic_int passes; /* ...nor, for this many, is any grouping. */
} lm_group;
lm_step_run lm_group_run;

/* Makes the step ready to run. */
void lm_group_open(lm_group *group);

/* Once all batches have passed, puts some of the groups still held into `batch`. If there are
 * none, it leaves the batch as it is. */
LM_MUST_CHECK lm_status lm_group_rest(lm_group *group, lm_batch *batch, lm_error *err);

#endif
