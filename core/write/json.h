/* Rows as JSON objects. Every value is a string or null, and a list is an array of those. */
#ifndef LM_WRITE_JSON_H
#define LM_WRITE_JSON_H

#include "table/step.h"

/* Sets a batch's bytes to its rows. The layout is the caller's: `before[i]` goes before the value
 * of slot i, so it holds the key, and `after` goes after each row. */
typedef struct {
  lm_step step;
  lm_slots slots;
  const lm_cell *before;
  lm_cell after;
} lm_write_json;
lm_step_run lm_write_json_run;

#endif
