/* Counts the rows that a join would make where several left rows each match several right ones. */
#ifndef LM_GROWTH_H
#define LM_GROWTH_H

#include "join/find.h"

/* The left rows whose matches start at the same right row, and the rows they would make. */
typedef struct {
  size_t lefts, pairs;
} lm_product;

/* For one thread. Its counter has the rows so far; it ignores what follows once that passes
 * `enough`. */
typedef struct {
  lm_step step;
  size_t matches, enough;
  lm_product *products; /* One for each of the index's rows. */
  size_t count;
} lm_growth;
lm_step_run lm_growth_run;

/* Takes out the largest product and returns its right row, or LM_NO_ROW if none is left. */
uint32_t lm_growth_take(lm_growth *growth, lm_product *out);

#endif
