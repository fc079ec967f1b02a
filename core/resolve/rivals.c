#include "resolve/rivals.h"

/* From this chance on, a pair takes its rows away from their other pairs. */
static const double DECIDED = 0.99;

bool lm_rivals_start(lm_rivals *rivals, const lm_comparisons *pairs, size_t rows, lm_arena *arena) {
  *rivals = (lm_rivals){
      .pairs = pairs,
      .rows = rows,
      .odds = lm_alloc(arena, pairs->count, sizeof(double)),
      .chances = lm_alloc(arena, pairs->count, sizeof(double)),
      .claims = lm_alloc(arena, rows, sizeof(lm_claims)),
      .shares = lm_alloc(arena, rows, sizeof(lm_claims)),
      .taken = lm_alloc(arena, rows, sizeof(bool)),
  };
  return rivals->odds && rivals->chances && rivals->claims && rivals->shares && rivals->taken;
}

static void add_claim(lm_claims *claims, double claim) {
  claims->rest += claim > claims->best ? claims->best : claim;
  claims->best = claim > claims->best ? claim : claims->best;
}

static double without(lm_claims claims, double claim) {
  return claim == claims.best ? claims.rest : claims.best + (claims.rest - claim);
}

static void sum_by_row(const lm_rivals *rivals, const double *by_pair) {
  memset(rivals->claims, 0, rivals->rows * sizeof(lm_claims));
  for (size_t i = 0; i < rivals->pairs->count; i++)
    for (size_t side = 0; side < 2; side++)
      add_claim(&rivals->claims[rivals->pairs->rows[i][side]], by_pair[i]);
}

/* What a pair is worth to one of its rows: less, the more the other row is wanted elsewhere. */
static double worth(const lm_rivals *rivals, size_t pair, size_t side) {
  double odds = rivals->odds[pair];
  return odds / (1 + without(rivals->claims[rivals->pairs->rows[pair][!side]], odds));
}

/* One step of belief propagation from each side, of which the more doubtful counts. It is exact for
 * two rows against two, where further steps would talk a slight lead up into certainty. */
static void share_out(const lm_rivals *rivals) {
  const lm_comparisons *pairs = rivals->pairs;
  sum_by_row(rivals, rivals->odds);
  memset(rivals->shares, 0, rivals->rows * sizeof(lm_claims));
  for (size_t i = 0; i < pairs->count; i++)
    for (size_t side = 0; rivals->odds[i] > 0 && side < 2; side++)
      add_claim(&rivals->shares[pairs->rows[i][side]], worth(rivals, i, side));
  for (size_t i = 0; i < pairs->count; i++) {
    if (rivals->odds[i] == 0)
      continue;
    rivals->chances[i] = 1;
    for (size_t side = 0; side < 2; side++) {
      lm_claims all = rivals->shares[pairs->rows[i][side]];
      double chance = worth(rivals, i, side) / (1 + all.best + all.rest);
      rivals->chances[i] = chance < rivals->chances[i] ? chance : rivals->chances[i];
    }
  }
}

double lm_rivals_weigh(lm_rivals *rivals) {
  const lm_comparisons *pairs = rivals->pairs;
  memset(rivals->chances, 0, pairs->count * sizeof(double));
  memset(rivals->taken, 0, rivals->rows * sizeof(bool));
  share_out(rivals);
  for (size_t i = 0; i < pairs->count; i++)
    if (rivals->chances[i] >= DECIDED)
      rivals->taken[pairs->rows[i][0]] = rivals->taken[pairs->rows[i][1]] = true;
  for (size_t i = 0; i < pairs->count; i++)
    if (rivals->taken[pairs->rows[i][0]] || rivals->taken[pairs->rows[i][1]])
      rivals->odds[i] = 0;
  share_out(rivals);
  double sum = 0;
  for (size_t i = 0; i < pairs->count; i++)
    sum += rivals->chances[i];
  return sum;
}

void lm_rivals_sum_up(lm_rivals *rivals) {
  sum_by_row(rivals, rivals->chances);
}
