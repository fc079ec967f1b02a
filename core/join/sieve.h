/* Steps that test, count and add up the matches which lm_find has found, without repeating their
 * rows. */
#ifndef LM_SIEVE_H
#define LM_SIEVE_H

#include "join/find.h"

/* Adds the matches again, without those that `chain` drops. The chain sees a row for each match:
 * a slot that it must leave alone, then `slots`, then that one match. It may add slots and drop
 * rows. A fault in it fails the step. */
typedef struct {
  lm_step step;
  size_t matches;
  lm_slots slots;
  size_t count;
  lm_step **chain; /* It has a reference to each. */
} lm_sieve;
lm_step_run lm_sieve_run;

/* The step's `close`. */
void lm_sieve_close(lm_step *step);

/* Adds a column of bigints: how many matches each row has. */
typedef struct {
  lm_step step;
  size_t matches;
} lm_count_matches;
lm_step_run lm_count_matches_run;

/* For an lm_map: the sum of a list of decimals, none of them null. */
lm_map_cell lm_sum_of_list;

#endif
