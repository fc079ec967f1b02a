/* Columns of values whose type is known only when all batches have been seen.
 * Until then a batch's column has the type of its values; if they differ it is LM_BYTES, and each
 * cell is a byte for its type and then its value. So no value is converted twice. */
#ifndef LM_RESULTS_H
#define LM_RESULTS_H

#include "table/step.h"
#include "value/zone.h"

/* Stands for a type that is not known. */
#define LM_ANY_TYPE LM_TYPE_COUNT

typedef struct {
  lm_type type;
  lm_cell cell;
} lm_result;

/* A column being filled in row order. Start one with both buffers in the batch's arena. */
typedef struct {
  lm_buffer cells, types;
} lm_results;

static inline size_t lm_results_size(const lm_results *results) {
  return results->types.size;
}

/* Cuts the column, or fills it with nulls, to `rows` rows. */
void lm_results_resize(lm_results *results, size_t rows);

/* Sets a row after the last one. Those between are null. */
static inline void lm_results_set(lm_results *results, size_t row, lm_result result) {
  if (lm_results_size(results) != row)
    lm_results_resize(results, row);
  uint8_t type = (uint8_t)result.type;
  lm_append(&results->cells, &result.cell, sizeof result.cell);
  lm_append(&results->types, &type, sizeof type);
}

/* Adds the column to the batch. It has the type `otherwise` if all its cells are null. */
LM_MUST_CHECK lm_status lm_results_add(lm_results *results, lm_type otherwise, lm_batch *batch,
                                       lm_error *err);

/* The narrowest type that holds the values of such a column, or LM_ANY_TYPE if it has none. */
lm_type lm_results_type(lm_column column, size_t rows);

/* Gives their final types to the slots from `first` on. Those that a batch lacks are null. */
typedef struct {
  lm_step step;
  size_t first, count;
  lm_type *types;
  const lm_zone *zone;
} lm_unify;
lm_step_run lm_unify_run;

#endif
