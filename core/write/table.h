/* Rows in aligned columns, two spaces apart, as a terminal should get them (display.h). */
#ifndef LM_WRITE_TABLE_H
#define LM_WRITE_TABLE_H

#include "table/step.h"

/* A wider cell is shown whole, but pushes aside only its own line. */
enum { LM_WIDEST_CELL = 200 };

/* Raises `*width` to that of a slot's widest cell, of those up to LM_WIDEST_CELL. */
LM_MUST_CHECK lm_status lm_table_widen(lm_batch *batch, size_t slot, size_t *width, lm_error *err);

/* Sets the batch's bytes to its lines. None ends in padding. */
typedef struct {
  lm_step step;
  lm_slots slots;
  size_t *widths;
} lm_write_table;
lm_step_run lm_write_table_run;

#endif
