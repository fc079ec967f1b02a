/* Small changes to rows that are ordered by id, the first slot of each batch here.
 * A patch has the rows' slots and one more, which is true where a row is gone.
 * A batch with no rows need have no slots. */
#ifndef LM_PATCH_H
#define LM_PATCH_H

#include "table/batch.h"

/* Fills `out`, which has no slots, with the rows of all `parts` in turn, copying their text. */
LM_MUST_CHECK lm_status lm_batch_collect(lm_batch *const *parts, size_t count, lm_batch *out,
                                         lm_error *err);

/* Orders the rows by id. */
LM_MUST_CHECK lm_status lm_batch_order(lm_batch *batch, lm_error *err);

/* Changes `batch` as `patch` says, and holds it. If `batch` is itself a patch, the result does
 * what the two do in turn. */
LM_MUST_CHECK lm_status lm_batch_patch(lm_batch *batch, lm_batch *patch, lm_error *err);

/* Fills `patch`, which has no slots, with the patch that turns `from` into `to`. */
LM_MUST_CHECK lm_status lm_batch_difference(lm_batch *from, lm_batch *to, lm_batch *patch,
                                            lm_error *err);

/* Whether two rows hold the same values in `width` slots. */
bool lm_same_row(const lm_column *a, size_t a_row, const lm_column *b, size_t b_row, size_t width);

#endif
