/* Several cells of a row as one, after a key. Where keys are distinct and none starts another, the
 * least parcel of a group holds the cells of its first row by that key. */
#ifndef LM_SQL_PARCEL_H
#define LM_SQL_PARCEL_H

#include "table/step.h"

/* Adds a column of parcels. Each is its key, its cells as list items (list.h), and the size of the
 * key (uint32_t). */
typedef struct {
  lm_step step;
  size_t key;
  lm_slots slots;
} lm_wrap;
lm_step_run lm_wrap_run;

/* Adds a column for each of the cells in a slot's parcels. A null gives nulls. */
typedef struct {
  lm_step step;
  size_t slot, count;
  lm_type *types;
} lm_unwrap;
lm_step_run lm_unwrap_run;

#endif
