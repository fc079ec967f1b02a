/* Steps that rearrange a batch. */
#ifndef LM_SHAPE_H
#define LM_SHAPE_H

#include "table/step.h"
#include "value/zone.h"

/* Leaves only the given slots, in that order. */
typedef struct {
  lm_step step;
  lm_slots slots;
} lm_select;
lm_step_run lm_select_run;

/* Adds a column with one value, which may be null, in every row. */
typedef struct {
  lm_step step;
  lm_type type;
  lm_cell value;
} lm_constant;
lm_step_run lm_constant_run;

/* Adds a column converted to `map.type` (convert.h). */
typedef struct {
  lm_map map;
  const lm_zone *zone;
} lm_cast;
lm_map_cell lm_cast_cell;
lm_step_run lm_cast_run;

/* Signs the faults that have no tag yet and removes bad rows; with `drop`, those of bad cells too.
 * It must follow the step that found them with no change of rows between. Counts the rows it
 * removes. */
typedef struct {
  lm_step step;
  int64_t tag;
  bool drop;
} lm_settle;
lm_step_run lm_settle_run;

/* Adds a column of `type` that holds the bytes of some others, with `separator` between them.
 * Where only one is not null and there is no separator, the cell shares its bytes. */
typedef struct {
  lm_step step;
  lm_slots slots;
  lm_type type;
  lm_cell separator;
} lm_concat;
lm_step_run lm_concat_run;

/* Counts rows. Needs no more than an lm_step. */
lm_step_run lm_count_run;

/* lm_batch_shed, for a sink that takes only bytes. Needs no more than an lm_step. */
lm_step_run lm_shed_run;

#endif
