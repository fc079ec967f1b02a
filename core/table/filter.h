/* Keeps the rows that meet every condition. Counts the rows it removes. */
#ifndef LM_FILTER_H
#define LM_FILTER_H

#include "table/step.h"

/* An operator is the set of outcomes that it accepts, or LM_CONTAINS. */
enum { LM_BELOW = 1, LM_EQUAL = 2, LM_ABOVE = 4, LM_CONTAINS = 8 };

/* A null cell meets no condition, except that a null `value` asks whether the cell is null
 * (LM_EQUAL) or not (any other). A list meets a condition if one of its items does. */
typedef struct {
  size_t slot;
  unsigned accepted;
  lm_cell value; /* Of the column's type, or of its items'. */
  bool or_next;  /* The next condition may be met in its place. */
} lm_condition;

typedef struct {
  lm_step step;
  size_t count;
  lm_condition *conditions;
  bool marks; /* It keeps all rows, and adds a column that is true in those, and else null. */
} lm_filter;
lm_step_run lm_filter_run;

/* Drops the rows that their coding (coding.h) shows to equal an earlier one in the named slots.
 * Needs no more than an lm_step. */
lm_step_run lm_thin_run;

#endif
