/* An entity's lookup: it adds no row and never guesses. */
#ifndef LM_LOOKUP_H
#define LM_LOOKUP_H

#include "join/find.h"

/* Adds the columns of the index, which is `step.uses`, filled where there is exactly one match;
 * then conflicts that list the matches where there are several; then the number of matches, null
 * where nothing was sought. */
typedef struct {
  lm_step step;
  size_t matches;
  lm_slots sought;      /* The key and the ranges' values. */
  lm_cell source;       /* The lookup table's name. */
  const lm_cell *names; /* Of the first columns, which are those listed. */
  size_t name_count;
  lm_cell *listings; /* Without ranges, by first row: spelled once, however many rows meet it. */
} lm_lookup;
lm_step_run lm_lookup_run;

/* Makes `listings`, once the other fields are set. */
LM_MUST_CHECK lm_status lm_lookup_prepare(lm_lookup *lookup, lm_error *err);

#endif
