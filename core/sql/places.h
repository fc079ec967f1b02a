/* A row's place in its table, which SQL calls its rowid. */
#ifndef LM_SQL_PLACES_H
#define LM_SQL_PLACES_H

#include "table/step.h"

/* The slots of a batch with a row for each of a table's chunks, in order. */
enum { LM_CHUNKS_NAME, LM_CHUNKS_BEFORE, LM_CHUNKS_WIDTH };

/* Adds the places, from 1, of the rows of whole chunks. `slot` has each row's id, or the name of
 * its chunk. The step uses such a batch. */
typedef struct {
  lm_step step;
  size_t slot;
} lm_places;
lm_step_run lm_places_run;

#endif
