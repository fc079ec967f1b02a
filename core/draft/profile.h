/* What a column of text is like, from one pass and in bounded memory: the shapes of its cells, and
 * a sample of its values that is chosen by hash, so that the samples of two columns can be
 * compared. */
#ifndef LM_PROFILE_H
#define LM_PROFILE_H

#include "table/step.h"

#define LM_PROFILE_CLASS "lm.profile"

typedef struct {
  int64_t hash;
  size_t count; /* Of the cells that have it; 0 in a free entry. */
} lm_sampled;

/* One thread at a time. */
typedef struct {
  lm_shared shared;
  size_t filled, bytes, shortest, longest;
  size_t codes;     /* Cells that a number would misspell: 007, +33612345678, 3E2. */
  size_t fractions; /* Cells with a point or a comma before a digit. */
  size_t respelled; /* Plain numbers with another spelling than their value's, such as 1.10. */

  int64_t limit;       /* The sample has every value whose hash is at most this. */
  size_t count, most;  /* Of its values. */
  lm_sampled *entries; /* A hash table of 2 * most, and as much room to rebuild it in. */
} lm_profile;

/* A profile that samples fewer than `most` values, a power of two; or NULL. */
lm_profile *lm_profile_new(size_t most);

void lm_profile_add(lm_profile *profile, const lm_cell *cells, size_t count);

/* Keeps the rows whose text in `slot` has one of `hashes`, which are in order. */
typedef struct {
  lm_step step;
  size_t slot, count;
  int64_t *hashes;
} lm_pick;
lm_step_run lm_pick_run;

#endif
