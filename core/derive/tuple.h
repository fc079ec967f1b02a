/* A tuple is some cells of a row in few bytes, which are equal when the cells are. Unlike a folded
 * key it has no order, and it gives the cells back.
 *
 * Each cell is a list item (list.h), but the last goes without its size, and a number without its
 * leading zeros. So text is its own tuple. */
#ifndef LM_DERIVE_TUPLE_H
#define LM_DERIVE_TUPLE_H

#include "table/batch.h"

/* A tuple for each row of some columns, or NULL. It may point into them. */
const lm_cell *lm_tuples_pack(lm_arena *arena, const lm_column *columns, size_t width, size_t rows);

/* Adds the columns of a tuple for each of the batch's rows, and uses up `tuples`. Text points into
 * them. */
LM_MUST_CHECK lm_status lm_tuples_unpack(lm_cell *tuples, const lm_type *types, size_t width,
                                         lm_batch *batch, lm_error *err);

#endif
