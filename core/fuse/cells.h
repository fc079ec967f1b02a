/* The worklist: one row for each cell that is in conflict. */
#ifndef LM_CELLS_H
#define LM_CELLS_H

#include "table/step.h"
#include "value/zone.h"

typedef struct {
  lm_cell name;
  lm_type type;
  bool by_day;
} lm_listed_column;

/* Replaces a batch of fused rows by: the key; the column's name; each source's distinct values,
 * with " | " between them; the gap (gap.h); and a token, which is "k", the row's id in hexadecimal,
 * "-" and the basis (decisions.h). */
typedef struct {
  lm_step step;
  size_t id, key, conflicts;
  lm_listed_column *columns; /* Those to list. */
  const lm_cell *sources;
  size_t column_count, source_count;
  lm_cell party; /* Unless null, only the cells in which this source has a say. */
  const lm_zone *zone;
} lm_cells;
lm_step_run lm_cells_run;

#endif
