/* Compares rows with their nearest neighbours, on all threads. */
#ifndef LM_SURVEY_H
#define LM_SURVEY_H

#include "resolve/blocks.h"
#include "resolve/groups.h"
#include "resolve/model.h"

typedef struct {
  const lm_groups *groups;
  const lm_profile *profile;
  const lm_blocks *own, *among; /* They may be the same. */
  size_t count;                 /* How many rows of `own` to take, evenly spread. */
  size_t neighbours;            /* For each of those. */
  double least_bits;            /* A pair with less evidence is left out. */
} lm_survey;

/* Gives the pairs of all the surveys, in an order that does not depend on the threads. Between two
 * sources, only those that could be joined. */
LM_MUST_CHECK lm_status lm_survey_run(const lm_survey *surveys, size_t count, lm_arena *arena,
                                      lm_comparisons *out, lm_error *err);

#endif
