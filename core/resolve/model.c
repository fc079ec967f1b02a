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
static const double MATCH_PRIOR = 20, LOOKALIKE_PRIOR = 0.2;

/* These keep a product over all columns, and a ratio, within a double. */
static const double LEAST_CHANCE = 1e-4, LEAST_LIKELIHOOD = 1e-280;

/* Below this chance, a pair teaches less than its chance. */
static const double DOUBTFUL = 0.3;

/* The bands of rarity start this many bits from the evidence that singles out one row. A kind of
 * lookalike is taken to spread over them as matches do, as if by BAND_PRIOR pairs. */
static const double BAND_STARTS[LM_BANDS - 1] = {-6, -3, -0.5, 3}, BAND_PRIOR = 3;

/* A coarse column is inexact in less than this share of its agreements, and is taken to be so
 * this much as often as is usual. */
static const double COARSE_SHARE = 0.1;

enum { LOOKALIKE_ROUNDS = 8, FEW_DUPLICATES = 12, ENOUGH_AGREEMENTS = 50 };

/* A lookalike's column is as often left to chance as tied. */
static double usual(const lm_ties *ties, size_t kind, size_t level) {
  double match = USUAL[level];
  if (ties->is_coarse && level != LM_APART)
    match = level == LM_EQUAL ? 1 - USUAL[LM_APART] - (1 - USUAL[LM_APART] - match) * COARSE_SHARE
                              : match * COARSE_SHARE;
  return kind == LM_MATCHES ? match : (match + (level == LM_APART)) / 2;
}

static double count_of(const lm_ties *ties, size_t level, size_t kind) {
  double count = 0;
  for (size_t band = 0; band < LM_BANDS; band++)
    count += ties->counts[level][band][kind];
  return count;
}

/* A level's chance in a kind, scaled by how much more than the matches it favours a band. */
static double banded(const lm_ties *ties, size_t level, size_t band, size_t kind) {
  const double *counts = ties->counts[level][band];
  double band_count = ties->bands ? __builtin_popcount(ties->bands) : LM_BANDS;
  double matches = (counts[LM_MATCHES] + BAND_PRIOR / band_count) /
                   (count_of(ties, level, LM_MATCHES) + BAND_PRIOR);
  double own = (counts[kind] + BAND_PRIOR * matches) / (count_of(ties, level, kind) + BAND_PRIOR);
  return ties->within[level][kind] * (level == LM_APART ? 1 : own / matches);
}

/* What lookalikes have equal is spelt apart by the two sources just as a match's values are. */
static void carry_across(lm_ties *ties) {
  for (size_t level = LM_APART; level < LM_LEVELS; level++) {
    double match = fmax(LEAST_CHANCE, ties->within[level][LM_MATCHES]);
    for (size_t band = 0; band < LM_BANDS; band++) {
      ties->across[level][band][LM_MATCHES] = match;
      for (size_t kind = LM_UNSEEN; kind < LM_KINDS; kind++) {
        double equal =
            level < LM_MISDIAL ? ties->within[LM_EQUAL][kind] : banded(ties, LM_EQUAL, band, kind);
        ties->across[level][band][kind] =
            equal * match + (level == LM_EQUAL ? 0 : banded(ties, level, band, kind));
      }
    }
  }
}

static void forget(lm_model *model, size_t first, size_t end) {
  for (lm_ties *ties = model->columns; ties < model->columns + model->width; ties++)
    for (size_t level = 0; level < LM_LEVELS; level++)
      for (size_t band = 0; band < LM_BANDS; band++)
        memset(&ties->counts[level][band][first], 0, (end - first) * sizeof(double));
}

/* Turns the counts into chances. */
static void estimate(lm_model *model) {
  for (lm_ties *ties = model->columns; ties < model->columns + model->width; ties++) {
    for (size_t kind = 0; kind < LM_KINDS; kind++) {
      double prior = kind == LM_MATCHES ? MATCH_PRIOR : LOOKALIKE_PRIOR, total = prior;
      for (size_t level = LM_APART; level < LM_LEVELS; level++)
        total += count_of(ties, level, kind);
      for (size_t level = LM_APART; level < LM_LEVELS; level++)
        ties->within[level][kind] =
            (count_of(ties, level, kind) + prior * usual(ties, kind, level)) / total;
    }
    carry_across(ties);
  }
}

bool lm_model_start(lm_model *model, size_t width, size_t rows, lm_arena *arena) {
  *model = (lm_model){.width = width, .rows = (double)rows};
  if (!(model->columns = lm_alloc_zeros(arena, width, sizeof *model->columns)))
    return false;
  for (size_t half_bits = 0; half_bits <= UINT8_MAX; half_bits++) {
    model->by_chance[half_bits] = exp2(-(double)half_bits / 2);
    for (size_t band = 1; band < LM_BANDS; band++)
      if ((double)half_bits / 2 >= log2(model->rows) + BAND_STARTS[band - 1])
        model->bands[half_bits]++;
  }
  estimate(model);
  return true;
}

void lm_model_learn_columns(lm_model *model, const lm_comparisons *pairs) {
  size_t agreeing[LM_MAX_SIMILAR] = {0}, inexact[LM_MAX_SIMILAR] = {0};
  for (const lm_agreement *one = pairs->agreements, *end = one + pairs->count * model->width;
       one < end;) {
    for (size_t column = 0; column < model->width; column++, one++) {
      if (one->level <= LM_APART)
        continue;
      agreeing[column]++;
      inexact[column] += one->level != LM_EQUAL;
      model->columns[column].bands |= 1U << model->bands[one->half_bits];
    }
  }
  for (size_t column = 0; column < model->width; column++)
    model->columns[column].is_coarse =
        agreeing[column] >= ENOUGH_AGREEMENTS &&
        (double)inexact[column] < COARSE_SHARE * (double)agreeing[column];
  estimate(model);
}

/* The chance that a column left to chance agrees this well, beyond what its level's own covers. */
static double luck_of(const lm_model *model, lm_agreement agreement) {
  return agreement.level == LM_APART ? 0 : model->by_chance[agreement.half_bits];
}

/* Writes the likelihood of the agreements in each kind of pair, and returns it for strangers. */
static double weigh(const lm_model *model, bool across, const lm_agreement *agreements,
                    double *restrict likelihoods) {
  double strangers = 1;
  for (size_t kind = 0; kind < LM_KINDS; kind++)
    likelihoods[kind] = 1;
  for (size_t column = 0; column < model->width; column++) {
    lm_agreement one = agreements[column];
    if (one.level == LM_ABSENT)
      continue;
    const lm_ties *ties = &model->columns[column];
    const double *tied =
        across ? ties->across[one.level][model->bands[one.half_bits]] : ties->within[one.level];
    const double *loose = across ? ties->across[LM_APART][0] : ties->within[LM_APART];
    double luck = luck_of(model, one);
    strangers *= model->by_chance[one.half_bits];
    for (size_t kind = 0; kind < LM_KINDS; kind++)
      likelihoods[kind] *= tied[kind] + loose[kind] * luck;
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
    lm_ties *ties = &model->columns[column];
    double tied = ties->within[one.level][kind];
    double share = weight * tied / (tied + ties->within[LM_APART][kind] * luck_of(model, one));
    ties->counts[one.level][model->bands[one.half_bits]][kind] += share;
    ties->counts[LM_APART][0][kind] += weight - share;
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

/* Whether two rows of one source are taken for one thing. No column may speak against it. Past the
 * first few, those that agree well must be beyond chance even if half of their evidence repeats
 * the other half. */
static bool is_duplicate(const lm_model *model, const lm_agreement *agreements, size_t *excused) {
  lm_level worst = lm_worst_of(agreements, model->width);
  double bits = 0;
  for (size_t column = 0; column < model->width; column++)
    bits += agreements[column].level >= LM_MOVED ? agreements[column].half_bits / 2.0 : 0;
  return (worst >= LM_MISDIAL && bits / 2 > log2(model->rows) + 2) ||
         (worst >= LM_MOVED && ++*excused <= FEW_DUPLICATES);
}

/* Leaves out duplicates, which make ties and say nothing against other pairs. */
static size_t list_lookalikes(const lm_model *model, const lm_comparisons *pairs, lookalike *list) {
  size_t count = 0, excused = 0, width = model->width;
  for (size_t i = 0; i < pairs->count; i++) {
    const lm_agreement *agreements = pairs->agreements + i * width;
    if (is_duplicate(model, agreements, &excused))
      continue;
    double likelihoods[LM_KINDS], strangers = weigh(model, false, agreements, likelihoods);
    list[count] =
        (lookalike){agreements, 0, 1 / (1 + model->rows * strangers / likelihoods[LM_UNSEEN])};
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
  estimate(model);
}

static void refine_kinds(lm_model *model, const lookalike *list, size_t count, double examined) {
  double totals[LM_KINDS] = {0}, likelihoods[LM_KINDS];
  forget(model, LM_SEEN, LM_KINDS);
  for (size_t i = 0; i < count; i++) {
    double all = weigh(model, false, list[i].agreements, likelihoods);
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
  estimate(model);
}

bool lm_model_learn_lookalikes(lm_model *model, const lm_comparisons *pairs, double examined,
                               lm_arena *arena) {
  lookalike *list = lm_alloc(arena, pairs->count, sizeof *list);
  if (!list)
    return false;
  size_t count = list_lookalikes(model, pairs, list);
  examined += 2;
  model->examined = examined;
  seed_kinds(model, list, count, examined);
  for (size_t round = 0; round < LOOKALIKE_ROUNDS; round++)
    refine_kinds(model, list, count, examined);
  return true;
}

void lm_model_expect(lm_model *model, double matches, double unmatched_pairs) {
  model->rates[LM_MATCHES] = (matches + 0.5) / unmatched_pairs;
  model->rates[LM_UNSEEN] = 1 / fmin(unmatched_pairs, model->examined);
}

void lm_model_learn_matches(lm_model *model, const lm_comparisons *pairs, const double *chances) {
  forget(model, LM_MATCHES, LM_MATCHES + 1);
  for (size_t i = 0; i < pairs->count; i++)
    if (chances[i] > LEAST_CHANCE)
      count_pair(model, LM_MATCHES, pairs->agreements + i * model->width,
                 chances[i] * fmin(1, chances[i] / DOUBTFUL));
  estimate(model);
}

double lm_model_odds(const lm_model *model, const lm_agreement *agreements) {
  double likelihoods[LM_KINDS], others = weigh(model, true, agreements, likelihoods);
  /* Only a pair that differs somewhere is suspected of being a kind never seen. */
  size_t first = lm_worst_of(agreements, model->width) <= LM_MISDIAL ? LM_UNSEEN : LM_SEEN;
  for (size_t kind = first; kind < LM_KINDS; kind++)
    others += model->rates[kind] * likelihoods[kind];
  return model->rates[LM_MATCHES] * likelihoods[LM_MATCHES] / others;
}

double lm_model_share(const lm_model *model, size_t column, lm_agreement agreement) {
  if (agreement.level == LM_ABSENT)
    return 0;
  const lm_ties *ties = &model->columns[column];
  double match = ties->across[agreement.level][0][LM_MATCHES] +
                 ties->across[LM_APART][0][LM_MATCHES] * luck_of(model, agreement);
  return log2(match) + agreement.half_bits / 2.0;
}
