#include "resolve/survey.h"

#include "base/pool.h"

enum { SHARE_ROWS = 1024 };

/* Memory is asked for this many rows, or pairs, ahead of each step that reads it. */
enum { AHEAD = 3 };

typedef struct {
  const lm_survey *survey;
  size_t first, end;
  lm_arena memory;
  lm_comparisons pairs;
} share;

static size_t place_of(const share *own, size_t turn) {
  return lm_min(turn, own->end - 1) * own->survey->own->count / own->survey->count;
}

static size_t find_neighbours(const share *own, lm_ballot *ballot, uint32_t (*pairs)[2]) {
  const lm_survey *survey = own->survey;
  size_t count = 0;
  for (size_t turn = own->first; turn < own->end; turn++) {
    lm_blocks_fetch(survey->among, survey->own, place_of(own, turn + 2), false);
    lm_blocks_fetch(survey->among, survey->own, place_of(own, turn + 1), true);
    size_t place = place_of(own, turn);
    uint32_t rows[LM_MAX_NEIGHBOURS];
    size_t found =
        lm_blocks_search(survey->among, survey->own, place, survey->neighbours, ballot, rows);
    for (size_t i = 0; i < found; i++) {
      pairs[count][0] = survey->own->rows[place];
      pairs[count][1] = rows[i];
      count += pairs[count][0] != rows[i];
    }
  }
  return count;
}

static bool is_worth_keeping(const lm_survey *survey, const uint32_t *rows,
                             const lm_agreement *agreements) {
  size_t width = survey->profile->rule->width;
  double bits = lm_bits_of(agreements, width);
  return bits >= survey->least_bits && (bits > 0 || lm_worst_of(agreements, width) > LM_APART) &&
         (survey->own == survey->among || lm_groups_fit(survey->groups, rows[0], rows[1]));
}

static bool compare_pairs(share *own, uint32_t (*pairs)[2], size_t count) {
  const lm_profile *profile = own->survey->profile;
  lm_comparisons *kept = &own->pairs;
  kept->rows = lm_alloc(&own->memory, count, sizeof *kept->rows);
  kept->agreements = lm_alloc(&own->memory, count, profile->rule->width * sizeof(lm_agreement));
  if (!kept->rows || !kept->agreements)
    return false;
  for (size_t i = 0; i < count; i++) {
    for (unsigned step = 0; step < 3; step++)
      for (size_t side = 0; side < 2; side++)
        lm_profile_fetch(profile, pairs[lm_min(i + (size_t)(3 - step) * AHEAD, count - 1)][side],
                         step);
    __builtin_prefetch(&own->survey->groups->members[pairs[i][1]]);
    lm_agreement *agreements = kept->agreements + kept->count * profile->rule->width;
    lm_compare_rows(profile, pairs[i][0], pairs[i][1], agreements);
    if (is_worth_keeping(own->survey, pairs[i], agreements))
      memcpy(kept->rows[kept->count++], pairs[i], sizeof *pairs);
  }
  return true;
}

static lm_status run_share(void *context, size_t item, lm_error *err) {
  share *own = (share *)context + item;
  lm_arena scratch = {0};
  lm_ballot *ballot = lm_alloc_zeros(&scratch, 1, sizeof *ballot);
  uint32_t(*pairs)[2] =
      lm_alloc(&scratch, (own->end - own->first) * LM_MAX_NEIGHBOURS, sizeof *pairs);
  bool done = ballot && pairs && compare_pairs(own, pairs, find_neighbours(own, ballot, pairs));
  lm_arena_free(&scratch);
  return done ? LM_OK : lm_no_memory(err);
}

static lm_status gather(const share *shares, size_t count, size_t width, lm_arena *arena,
                        lm_comparisons *out, lm_error *err) {
  out->count = 0;
  for (size_t i = 0; i < count; i++)
    out->count += shares[i].pairs.count;
  void *rows = out->rows = lm_alloc(arena, out->count, sizeof *out->rows);
  void *agreements = out->agreements = lm_alloc(arena, out->count, width * sizeof(lm_agreement));
  if (!rows || !agreements)
    return lm_no_memory(err);
  for (const share *one = shares; one < shares + count; one++) {
    rows = mempcpy(rows, one->pairs.rows, one->pairs.count * sizeof *out->rows);
    agreements =
        mempcpy(agreements, one->pairs.agreements, one->pairs.count * width * sizeof(lm_agreement));
  }
  return LM_OK;
}

lm_status lm_survey_run(const lm_survey *surveys, size_t count, lm_arena *arena,
                        lm_comparisons *out, lm_error *err) {
  size_t share_count = 0;
  for (size_t i = 0; i < count; i++)
    share_count += (surveys[i].count + SHARE_ROWS - 1) / SHARE_ROWS;
  share *shares = lm_alloc(arena, share_count, sizeof *shares), *next = shares;
  if (!shares)
    return lm_no_memory(err);
  for (const lm_survey *survey = surveys; survey < surveys + count; survey++)
    for (size_t first = 0; first < survey->count; first += SHARE_ROWS)
      *next++ = (share){
          .survey = survey, .first = first, .end = lm_min(first + SHARE_ROWS, survey->count)};
  lm_status status = lm_parallel(share_count, run_share, shares, err);
  if (status == LM_OK)
    status = gather(shares, share_count, surveys->profile->rule->width, arena, out, err);
  for (size_t i = 0; i < share_count; i++)
    lm_arena_free(&shares[i].memory);
  return status;
}
