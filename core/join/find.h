/* Finds what each row of a batch matches in an index. The result is a column of bytes, each cell
 * the numbers of the matching rows, so it follows its row through any other step. */
#ifndef LM_FIND_H
#define LM_FIND_H

#include "key/index.h"

static inline lm_cell lm_matches_cell(lm_matches matches) {
  return lm_text((const char *)matches.rows, matches.count * sizeof *matches.rows);
}

static inline lm_matches lm_cell_matches(lm_cell cell) {
  return (lm_matches){(const uint32_t *)(const void *)cell.text, cell.size / sizeof(uint32_t)};
}

/* Adds the column of matches in the index, which is `step.uses`. After the row with which there
 * are `budget` matches it stops, and hides the rows that remain, which lm_find_rest gives.
 * Counts the rows that match, and those that do not. */
typedef struct {
  lm_step step;
  size_t key;
  lm_slots values; /* One for each of the index's ranges, or a key for each of its others. */
  size_t budget;
} lm_find;
lm_step_run lm_find_run;

/* Fills `rest`, which has no columns, with the rows of `batch` from `start` on, as they came to
 * lm_find, which must be the last step that it passed. */
LM_MUST_CHECK lm_status lm_find_rest(lm_batch *batch, size_t start, lm_batch *rest, lm_error *err);

/* How far a batch has been spread. */
typedef struct {
  size_t row, match;
} lm_spreading;

/* Fills `piece`, which has no columns, with the next rows of `batch`: each once for each of its
 * matches, in its last slot, or once if it has none. Makes at most as many rows as `piece` has, and
 * about `bytes` bytes. */
LM_MUST_CHECK lm_status lm_spread(lm_batch *batch, lm_spreading *at, size_t bytes, lm_batch *piece,
                                  lm_error *err);

#endif
