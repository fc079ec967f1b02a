/* Steps that bring in the rows which lm_find has matched. `step.uses` is the index. */
#ifndef LM_GATHER_H
#define LM_GATHER_H

#include "join/find.h"

/* Adds the index's columns, from each row's first match. */
typedef struct {
  lm_step step;
  size_t matches;
  atomic_bool *met; /* Or NULL. Set for each of the index's rows that was brought in. */
} lm_gather;
lm_step_run lm_gather_run;

/* Fills a batch that has no columns with the index's rows from *next on that `gather` has not met,
 * at most as many as it has, and moves *next past them. */
LM_MUST_CHECK lm_status lm_gather_unmet(const lm_gather *gather, size_t *next, lm_batch *batch,
                                        lm_error *err);

/* Adds the index's first `count` columns, each as a list of its values in all the matches. */
typedef struct {
  lm_step step;
  size_t matches, count;
} lm_lists;
lm_step_run lm_lists_run;

/* Adds the matches again. Having several or none is a fault of the row's `subject`, unless that or
 * the reason is null, and leaves the row with none. */
typedef struct {
  lm_step step;
  size_t matches, subject;
  const char *several, *none;
} lm_single;
lm_step_run lm_single_run;

/* Adds the ids of joined rows: the left id as a key's first part, then the right id, if any. */
typedef struct {
  lm_step step;
  size_t left, right; /* The second may be LM_NO_SLOT. */
} lm_pair_ids;
lm_step_run lm_pair_ids_run;

#endif
