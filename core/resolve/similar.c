#include "resolve/similar.h"

#include "base/pool.h"
#include "resolve/rivals.h"
#include "resolve/survey.h"

#include <math.h>

enum {
  SAMPLED_ROWS = 10000,  /* Of each source, to learn its lookalikes from. */
  COMPARISONS = 1000000, /* Smaller sources get more neighbours a row, up to this many in all. */
  FEWEST_NEIGHBOURS = 3,
  MOST_NEIGHBOURS = 16,
  SHARE_PAIRS = 8192,
  MOST_ROUNDS = 40,
};

/* The share of the smaller source that is first taken to have a match, and the share of each that
 * is always taken to have none: the last rows left over are not one thing for being the last. */
static const double FIRST_OVERLAP = 0.1, ALWAYS_UNMATCHED = 0.1;

/* A pair this many bits short of singling out one row has no chance worth a review. */
static const double HOPELESS_BITS = 8, HOPELESS_CHANCE = 1e-7;

/* What a contradiction in one column counts for as a precedent of one in another. */
static const double OTHER_COLUMNS = 0.25;

typedef struct {
  const lm_groups *groups;
  const lm_rule *rule;
  const lm_party *sides[2];
  lm_arena memory;
  lm_profile profile;
  lm_blocks open[2]; /* Each side's rows that could still get a partner from the other. */
  lm_model model;
  lm_comparisons pairs;
  lm_rivals rivals;
} linkage;

static bool list_open_rows(linkage *link, size_t side) {
  const lm_party *own = link->sides[side];
  uint32_t *rows = lm_alloc(&link->memory, own->end - own->first, sizeof *rows);
  for (uint32_t row = own->first; rows && row < own->end; row++)
    if (lm_groups_lack(link->groups, row, link->sides[!side]))
      rows[link->open[side].count++] = row;
  link->open[side].rows = rows;
  return rows != NULL;
}

static lm_status file_side(void *context, size_t side, lm_error *err) {
  linkage *link = context;
  size_t rows =
      link->sides[0]->end - link->sides[0]->first + link->sides[1]->end - link->sides[1]->first;
  return lm_blocks_build(&link->open[side], &link->profile, rows) ? LM_OK : lm_no_memory(err);
}

/* Compares the smaller side with the larger, and a sample of each with itself. */
static lm_status compare_sides(linkage *link, lm_error *err) {
  const lm_blocks *small = &link->open[link->open[1].count < link->open[0].count];
  const lm_blocks *large = &link->open[small == link->open];
  size_t neighbours =
      lm_min(MOST_NEIGHBOURS, lm_max(FEWEST_NEIGHBOURS, COMPARISONS / small->count));
  lm_survey across = {link->groups,
                      &link->profile,
                      small,
                      large,
                      small->count,
                      neighbours,
                      log2((double)large->count) - HOPELESS_BITS};
  LM_TRY(lm_survey_run(&across, 1, &link->memory, &link->pairs, err));
  lm_model_learn_columns(&link->model, &link->pairs);

  lm_survey within[2] = {across, across};
  double examined = 0;
  for (size_t side = 0; side < 2; side++) {
    within[side].own = within[side].among = &link->open[side];
    within[side].count = lm_min(SAMPLED_ROWS, link->open[side].count);
    within[side].neighbours++;
    examined += (double)within[side].count * (double)(link->open[side].count - 1);
  }
  lm_comparisons alike;
  LM_TRY(lm_survey_run(within, 2, &link->memory, &alike, err));
  if (!lm_model_learn_lookalikes(&link->model, &alike, examined, &link->memory))
    return lm_no_memory(err);
  return LM_OK;
}

static lm_status weigh_share(void *context, size_t share, lm_error *err) {
  (void)err;
  const linkage *link = context;
  for (size_t i = share * SHARE_PAIRS; i < lm_min((share + 1) * SHARE_PAIRS, link->pairs.count);
       i++)
    link->rivals.odds[i] =
        lm_model_odds(&link->model, link->pairs.agreements + i * link->rule->width);
  return LM_OK;
}

static double unmatched(const lm_blocks *open, double matches) {
  return fmax((double)open->count - matches, 1.5 + ALWAYS_UNMATCHED * (double)open->count);
}

/* Pairs with next to no chance would cost each round of learning most of its time. */
static void drop_hopeless(linkage *link) {
  lm_comparisons *pairs = &link->pairs;
  size_t count = 0, width = link->rule->width;
  for (size_t i = 0; i < pairs->count; i++) {
    if (link->rivals.chances[i] >= HOPELESS_CHANCE) {
      memmove(pairs->rows[count], pairs->rows[i], sizeof *pairs->rows);
      memmove(pairs->agreements + count++ * width, pairs->agreements + i * width,
              width * sizeof(lm_agreement));
    }
  }
  pairs->count = count;
}

/* Learns how many matches there are and how they agree, until their number stands still. */
static lm_status learn(linkage *link, lm_error *err) {
  if (!lm_rivals_start(&link->rivals, &link->pairs, link->sides[1]->end, &link->memory))
    return lm_no_memory(err);
  double matches = FIRST_OVERLAP * (double)lm_min(link->open[0].count, link->open[1].count);
  for (size_t round = 1;; round++) {
    lm_model_expect(&link->model, matches,
                    unmatched(&link->open[0], matches) * unmatched(&link->open[1], matches));
    LM_TRY(
        lm_parallel((link->pairs.count + SHARE_PAIRS - 1) / SHARE_PAIRS, weigh_share, link, err));
    double before = matches;
    matches = lm_rivals_weigh(&link->rivals);
    if (round == MOST_ROUNDS || (round > 2 && fabs(matches - before) <= 0.001 * (matches + 1)))
      return LM_OK;
    lm_model_learn_matches(&link->model, &link->pairs, link->rivals.chances);
    if (round > 1)
      drop_hopeless(link);
  }
}

/* Many candidates that tie have little chance each, so a row's leaders count together. */
static bool is_notable(const linkage *link, size_t pair) {
  double chance = link->rivals.chances[pair];
  for (size_t side = 0; side < 2; side++) {
    lm_claims all = link->rivals.claims[link->pairs.rows[pair][side]];
    if (all.best + all.rest >= link->rule->review && chance >= all.best / 2)
      return true;
  }
  return chance >= link->rule->review;
}

/* A pair is never sure while a rival is nearly as likely, however low the threshold. */
static bool is_sure(const linkage *link, size_t pair) {
  double chance = link->rivals.chances[pair];
  for (size_t side = 0; side < 2; side++) {
    lm_claims all = link->rivals.claims[link->pairs.rows[pair][side]];
    if (chance < all.best || chance < 1.5 * all.rest)
      return false;
  }
  return chance >= link->rule->link;
}

static bool contradicts(lm_agreement agreement) {
  return agreement.level != LM_ABSENT && agreement.level <= LM_HALF;
}

/* Two rows that contradict each other in a column may be relatives as well as a match with a
 * mistake, however much else they share. Only other matches can show that the sources make such
 * mistakes, so their number bounds the pair's chance, by the rule of succession. */
static void doubt_contradictions(linkage *link) {
  size_t width = link->rule->width;
  double *chances = link->rivals.chances, by_column[LM_MAX_SIMILAR] = {0}, all = 0;
  for (size_t i = 0; i < link->pairs.count; i++) {
    const lm_agreement *agreements = link->pairs.agreements + i * width;
    all += lm_worst_of(agreements, width) <= LM_HALF ? chances[i] : 0;
    for (size_t column = 0; column < width; column++)
      by_column[column] += contradicts(agreements[column]) ? chances[i] : 0;
  }
  for (size_t i = 0; i < link->pairs.count; i++) {
    double own = chances[i];
    for (size_t column = 0; column < width; column++) {
      double precedents = by_column[column] - own + OTHER_COLUMNS * (all - by_column[column]);
      if (contradicts(link->pairs.agreements[i * width + column]))
        chances[i] = fmin(chances[i], (precedents + 1) / (precedents + 2));
    }
  }
}

static bool report(linkage *link, lm_buffer *out) {
  size_t width = link->rule->width;
  doubt_contradictions(link);
  lm_rivals_sum_up(&link->rivals);
  for (size_t i = 0; i < link->pairs.count; i++) {
    if (!is_notable(link, i))
      continue;
    int16_t *shares = lm_alloc(out->arena, width, sizeof *shares);
    if (!shares)
      return false;
    for (size_t column = 0; column < width; column++)
      shares[column] = (int16_t)lround(
          10 * lm_model_share(&link->model, column, link->pairs.agreements[i * width + column]));
    const uint32_t *rows = link->pairs.rows[i];
    lm_pair pair = {rows[0],         rows[1], link->rule, shares, (float)link->rivals.chances[i],
                    is_sure(link, i)};
    lm_append(out, &pair, sizeof pair);
  }
  return !out->failed;
}

static lm_status find_pairs(linkage *link, lm_buffer *pairs, lm_error *err) {
  if (!list_open_rows(link, 0) || !list_open_rows(link, 1))
    return lm_no_memory(err);
  if (!link->open[0].count || !link->open[1].count)
    return LM_OK;
  LM_TRY(lm_profile_build(&link->profile, link->rule, link->sides, &link->memory, err));
  if (!lm_model_start(&link->model, link->rule->width,
                      lm_max(link->open[0].count, link->open[1].count), &link->memory))
    return lm_no_memory(err);
  LM_TRY(lm_parallel(2, file_side, link, err));
  LM_TRY(compare_sides(link, err));
  for (size_t side = 0; side < 2; side++)
    lm_arena_free(&link->open[side].memory);
  LM_TRY(learn(link, err));
  return report(link, pairs) ? LM_OK : lm_no_memory(err);
}

lm_status lm_similar_pairs(const lm_groups *groups, const lm_rule *rule, const lm_party *left,
                           const lm_party *right, lm_buffer *pairs, lm_error *err) {
  linkage link = {.groups = groups, .rule = rule, .sides = {left, right}};
  lm_status status = find_pairs(&link, pairs, err);
  for (size_t side = 0; side < 2; side++)
    lm_arena_free(&link.open[side].memory);
  lm_arena_free(&link.memory);
  return status;
}
