/* Compares two columns of one type, row by row. */
#ifndef LM_COMPARISON_H
#define LM_COMPARISON_H

#include "table/step.h"

/* Adds a column of booleans, which is null where either cell is. */
typedef struct {
  lm_step step;
  size_t left, right;
  unsigned accepted; /* As in filter.h, without LM_CONTAINS. */
} lm_comparison;
lm_step_run lm_comparison_run;

#endif
