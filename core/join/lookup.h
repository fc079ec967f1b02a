/* An entity's lookup: it adds no row and never guesses. */
#ifndef LM_LOOKUP_H
#define LM_LOOKUP_H

#include "key/index.h"

/* Adds the columns of the index, which is `step.uses`, filled where exactly one row has the key;
 * then conflicts that list the rows where several have it; then the number of rows that have it,
 * null for a null key. */
typedef struct {
  lm_step step;
  size_t key;
  lm_cell source;       /* The lookup table's name. */
  const lm_cell *names; /* Of the added columns. */
  lm_cell *listings;    /* By first row. Each is spelled once, however many rows meet it. */
} lm_lookup;
lm_step_run lm_lookup_run;

/* Makes `listings`, once the other fields are set. */
LM_MUST_CHECK lm_status lm_lookup_prepare(lm_lookup *lookup, lm_error *err);

#endif
