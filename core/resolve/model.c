#include "resolve/model.h"

#include <math.h>
#include <stdlib.h>

/* How the columns of a match agree, before anything is learnt. */
static const double USUAL[LM_LEVELS] = {
    [LM_APART] = 0.06, [LM_TRACE] = 0.01,  [LM_SOME] = 0.02,    [LM_HALF] = 0.03,
    [LM_MOST] = 0.04,  [LM_WITHIN] = 0.09, [LM_MISDIAL] = 0.03, [LM_MOVED] = 0.02,
    [LM_CLOSE] = 0.15, [LM_EQUAL] = 0.55,
};

/* As how many pairs that counts, for the matches and for a kind of lookalike. */
static const double MATCH_PRIOR = 10, LOOKALIKE_PRIOR = 0.2;

/* These keep a product over all columns, and a ratio, within a double. */
static const double LEAST_CHANCE = 1e-4, LEAST_LIKELIHOOD = 1e-280;

enum { LOOKALIKE_ROUNDS = 8 };

/* A lookalike's column is as often left to chance as tied. */
static double usual(size_t kind, size_t level) {
  return kind == LM_MATCHES ? USUAL[level] : (USUAL[level] + (level == LM_APART)) / 2;
}

/* What lookalikes have equal is written apart by the two sources just as a match's values are. */
static void carry_across(lm_model *model) {
  for (size_t column = 0; column < model->width; column++) {
    double(*within)[LM_KINDS] = model->within[column], (*across)[LM_KINDS] = model->across[column];
    for (size_t level = LM_APART; level < LM_LEVELS; level++) {
      double match = across[level][LM_MATCHES] = fmax(LEAST_CHANCE, within[level][LM_MATCHES]);
      for (size_t kind = LM_UNSEEN; kind < LM_KINDS; kind++)
        across[level][kind] =
            (level == LM_EQUAL ? 0 : within[level][kind]) + within[LM_EQUAL][kind] * match;
    }
  }
}

/* Turns the counts of the kinds from `first` up to `end` into chances, and clears them. */
static void estimate(lm_model *model, size_t first, size_t end) {
  for (size_t column = 0; column < model->width; column++) {
    for (size_t kind = first; kind < end; kind++) {
      double prior = kind == LM_MATCHES ? MATCH_PRIOR : LOOKALIKE_PRIOR, total = prior;
      for (size_t level = LM_APART; level < LM_LEVELS; level++)
        total += model->counts[column][level][kind];
      for (size_t level = LM_APART; level < LM_LEVELS; level++)
        model->within[column][level][kind] =
            (model->counts[column][level][kind] + prior * usual(kind, level)) / total;
    }
  }
  memset(model->counts, 0, model->width * sizeof(lm_ties));
  carry_across(model);
}

bool lm_model_start(lm_model *model, size_t width, lm_arena *arena) {
  lm_ties *ties = lm_alloc_zeros(arena, 3 * width, sizeof *ties);
  if (!ties)
    return false;
  *model = (lm_model){
      .width = width, .within = ties, .across = ties + width, .counts = ties + 2 * width};
  for (size_t half_bits = 0; half_bits <= UINT8_MAX; half_bits++)
    model->by_chance[half_bits] = exp2(-(double)half_bits / 2);
  estimate(model, 0, LM_KINDS);
  return true;
}

/* The chance that a column left to chance agrees this well, beyond what its level's own covers. */
static double luck_of(const lm_model *model, lm_agreement agreement) {
  return agreement.level == LM_APART ? 0 : model->by_chance[agreement.half_bits];
}

/* Writes the likelihood of the agreements in each kind of pair, and returns it for strangers. */
static double weigh(const lm_model *model, lm_ties *ties, const lm_agreement *agreements,
                    double *restrict likelihoods) {
  double strangers = 1;
  for (size_t kind = 0; kind < LM_KINDS; kind++)
    likelihoods[kind] = 1;
  for (size_t column = 0; column < model->width; column++) {
    lm_agreement one = agreements[column];
    if (one.level == LM_ABSENT)
      continue;
    double luck = luck_of(model, one);
    strangers *= model->by_chance[one.half_bits];
    for (size_t kind = 0; kind < LM_KINDS; kind++)
      likelihoods[kind] *= ties[column][one.level][kind] + ties[column][LM_APART][kind] * luck;
  }
  return strangers + LEAST_LIKELIHOOD;
}

/* Counts a pair as `weight` of a pair of one kind. */
static void count_pair(lm_model *model, size_t kind, const lm_agreement *agreements,
                       double weight) {
  for (size_t column = 0; column < model->width; column++) {
    lm_agreement one = agreements[column];
    if (one.level == LM_ABSENT)
      continue;
    double tied = model->within[column][one.level][kind];
    double lucky = model->within[column][LM_APART][kind] * luck_of(model, one);
    double share = weight * tied / (tied + lucky);
    model->counts[column][one.level][kind] += share;
    model->counts[column][LM_APART][kind] += weight - share;
  }
}

/* A pair within a source, and the columns in which it mostly agrees. */
typedef struct {
  const lm_agreement *agreements;
  uint64_t pattern;
  double weight; /* How likely it is more than strangers. */
} lookalike;

static int by_pattern(const void *one, const void *other) {
  const lookalike *a = one, *b = other;
  if (a->pattern != b->pattern)
    return a->pattern < b->pattern ? -1 : 1;
  return (a->agreements > b->agreements) - (a->agreements < b->agreements);
}

/* Leaves out duplicates: pairs that agree throughout, and beyond chance even if half of their
 * evidence repeated the other half. They are ties, and say nothing against other pairs. */
static size_t list_lookalikes(const lm_model *model, const lm_comparisons *pairs, double rows,
                              lookalike *list) {
  size_t count = 0, width = model->width;
  for (size_t i = 0; i < pairs->count; i++) {
    const lm_agreement *agreements = pairs->agreements + i * width;
    if (lm_worst_of(agreements, width) >= LM_MOVED &&
        lm_bits_of(agreements, width) / 2 > log2(rows) + 2)
      continue;
    double likelihoods[LM_KINDS], strangers = weigh(model, model->within, agreements, likelihoods);
    list[count] = (lookalike){agreements, 0, 1 / (1 + rows * strangers / likelihoods[LM_UNSEEN])};
    for (size_t column = 0; column < width; column++)
      list[count].pattern |= (uint64_t)(agreements[column].level >= LM_HALF) << column;
    count++;
  }
  qsort(list, count, sizeof *list, by_pattern);
  return count;
}

/* Starts each kind from the heaviest pattern that no kind has yet. */
static void seed_kinds(lm_model *model, lookalike *list, size_t count, double examined) {
  for (size_t kind = LM_SEEN; kind < LM_KINDS; kind++) {
    size_t first = 0, end = 0;
    double heaviest = 0, weight = 0;
    for (size_t i = 0, start = 0; i < count; i++) {
      if (list[i].pattern != list[start].pattern)
        start = i, weight = 0;
      if ((weight += list[i].weight) > heaviest)
        heaviest = weight, first = start, end = i + 1;
    }
    model->rates[kind] = heaviest / examined;
    for (size_t i = first; i < end; i++) {
      count_pair(model, kind, list[i].agreements, list[i].weight);
      list[i].weight = 0;
    }
  }
  estimate(model, LM_SEEN, LM_KINDS);
}

static void refine_kinds(lm_model *model, const lookalike *list, size_t count, double examined) {
  double totals[LM_KINDS] = {0}, likelihoods[LM_KINDS];
  for (size_t i = 0; i < count; i++) {
    double all = weigh(model, model->within, list[i].agreements, likelihoods);
    for (size_t kind = LM_SEEN; kind < LM_KINDS; kind++)
      all += likelihoods[kind] *= model->rates[kind];
    for (size_t kind = LM_SEEN; kind < LM_KINDS; kind++) {
      if (likelihoods[kind] > all * LEAST_CHANCE) {
        totals[kind] += likelihoods[kind] / all;
        count_pair(model, kind, list[i].agreements, likelihoods[kind] / all);
      }
    }
  }
  for (size_t kind = LM_SEEN; kind < LM_KINDS; kind++)
    model->rates[kind] = totals[kind] / examined;
  estimate(model, LM_SEEN, LM_KINDS);
}

bool lm_model_learn_lookalikes(lm_model *model, const lm_comparisons *pairs, double examined,
                               double rows, lm_arena *arena) {
  lookalike *list = lm_alloc(arena, pairs->count, sizeof *list);
  if (!list)
    return false;
  size_t count = list_lookalikes(model, pairs, rows, list);
  examined += 2;
  model->rates[LM_UNSEEN] = 1 / examined;
  seed_kinds(model, list, count, examined);
  for (size_t round = 0; round < LOOKALIKE_ROUNDS; round++)
    refine_kinds(model, list, count, examined);
  return true;
}

void lm_model_learn_matches(lm_model *model, const lm_comparisons *pairs, const double *chances) {
  for (size_t i = 0; i < pairs->count; i++)
    if (chances[i] > LEAST_CHANCE)
      count_pair(model, LM_MATCHES, pairs->agreements + i * model->width, chances[i]);
  estimate(model, LM_MATCHES, LM_MATCHES + 1);
}

double lm_model_ratio(const lm_model *model, const lm_agreement *agreements) {
  double likelihoods[LM_KINDS], others = weigh(model, model->across, agreements, likelihoods);
  /* Only a pair that differs somewhere is suspected of being a kind never seen. */
  size_t first = lm_worst_of(agreements, model->width) <= LM_HALF ? LM_UNSEEN : LM_SEEN;
  for (size_t kind = first; kind < LM_KINDS; kind++)
    others += model->rates[kind] * likelihoods[kind];
  return likelihoods[LM_MATCHES] / others;
}

double lm_model_share(const lm_model *model, size_t column, lm_agreement agreement) {
  if (agreement.level == LM_ABSENT)
    return 0;
  double(*ties)[LM_KINDS] = model->across[column];
  double match =
      ties[agreement.level][LM_MATCHES] + ties[LM_APART][LM_MATCHES] * luck_of(model, agreement);
  return log2(match) + agreement.half_bits / 2.0;
}
