/* The steps of derived tables that work within one row. */
#ifndef LM_DERIVE_CELLS_H
#define LM_DERIVE_CELLS_H

#include "table/step.h"

/* Turns what a function on cells returned (text.h) into a status. */
LM_MUST_CHECK lm_status lm_derive_check(lm_cell label, const char *reason, lm_error *err);

/* Adds a column of what each cell counts for: 1, or with `truth` a boolean's 0 or 1. */
typedef struct {
  lm_step step;
  size_t slot;
  bool truth;
} lm_ones;
lm_step_run lm_ones_run;

/* Gives a list's items as text, with `separator` between them. Null items are left out. */
typedef struct {
  lm_map map;
  lm_cell separator;
} lm_list_text;
lm_map_cell lm_list_text_cell;

/* A step on two columns. */
typedef struct {
  lm_step step;
  size_t first, second;
  lm_cell label; /* What messages call it. */
} lm_column_pair;

/* Adds a column: a sum divided by its count. */
lm_step_run lm_average_run;

/* Fails if two spellings of one key differ. */
lm_step_run lm_one_spelling_run;

#endif
