/* Steps over a sorter's batches, in which each run of rows with one key (the first slot) holds
 * those of source 1 before those of source 2 (the second slot). */
#ifndef LM_RUNS_H
#define LM_RUNS_H

#include "table/step.h"

/* Keeps one row of each run: the first, or the last with a further slot that holds what the first
 * had in `inherited`. */
typedef struct {
  lm_step step;
  size_t inherited; /* LM_NO_SLOT to keep the first. */
} lm_one_a_key;
lm_step_run lm_one_a_key_run;

/* Keeps only the rows whose key is null or is another row's too. Needs no more than an lm_step. */
lm_step_run lm_repeats_run;

/* Drops each row of source 1 along with an equal row of source 2, pairing them in order. */
typedef struct {
  lm_step step;
  size_t compared; /* How many slots, after the key and the source, must be equal. */
} lm_cancel;
lm_step_run lm_cancel_run;

uint64_t lm_hash_row(const lm_batch *batch, lm_slots slots, size_t row);

/* Adds that hash of each row's cells in `slots`. It works on any batch. */
typedef struct {
  lm_step step;
  lm_slots slots;
} lm_row_hash;
lm_step_run lm_row_hash_run;

#endif
