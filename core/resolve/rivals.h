/* From the odds of pairs taken singly to their chances when a row has at most one match. */
#ifndef LM_RIVALS_H
#define LM_RIVALS_H

#include "resolve/model.h"

/* The sum of a row's claims. The largest is apart, so that taking it away loses nothing. */
typedef struct {
  double best, rest;
} lm_claims;

typedef struct {
  const lm_comparisons *pairs;
  size_t rows;
  double *odds, *chances;     /* By pair. */
  lm_claims *claims, *shares; /* By row. */
  bool *taken;
} lm_rivals;

/* `rows` is above the number of any row. False without memory. */
bool lm_rivals_start(lm_rivals *rivals, const lm_comparisons *pairs, size_t rows, lm_arena *arena);

/* Fills `chances` from `odds`, which it spoils, and returns their sum. Pairs that tie share their
 * chance equally. */
double lm_rivals_weigh(lm_rivals *rivals);

/* Leaves the sums of the chances in `claims`. */
void lm_rivals_sum_up(lm_rivals *rivals);

#endif
