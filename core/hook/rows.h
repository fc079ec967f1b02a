/* The steps of the hooks that read or make several columns, or change the rows. */
#ifndef LM_HOOK_ROWS_H
#define LM_HOOK_ROWS_H

#include "table/step.h"

typedef struct {
  lm_step step;
  lm_slots slots;
} lm_on_slots;

/* Adds a column with the first value that is not null. The slots have one type. */
lm_step_run lm_coalesce_run;

/* Makes a fault of each null. */
lm_step_run lm_require_run;

/* Keeps the rows where the first slot is true, and counts the others. */
lm_step_run lm_keep_run;

/* Cuts a text column at each separator. */
typedef struct {
  lm_step step;
  size_t from, parts;
  lm_cell separator;
  bool trim;
} lm_split;

/* Adds `parts` columns. The last takes all the rest. */
lm_step_run lm_split_columns_run;

/* Repeats each row for each part that is not empty, or once if there is none, and adds a column of
 * the parts. Counts the rows it adds. */
lm_step_run lm_split_rows_run;

#endif
