/* Rows as CSV. */
#ifndef LM_WRITE_CSV_H
#define LM_WRITE_CSV_H

#include "table/step.h"

/* Sets a batch's bytes to one line a row. Unless `verbatim`, text that a spreadsheet would run gets
 * a leading apostrophe; the step counts those cells. */
typedef struct {
  lm_step step;
  lm_slots slots;
  bool verbatim;
} lm_write_csv;
lm_step_run lm_write_csv_run;

#endif
