#include "resolve/survey.h"

#include "base/pool.h"

enum { SHARE_ROWS = 2048 };

typedef struct {
  const lm_survey *survey;
  size_t first, end;
  lm_arena memory;
  lm_buffer rows, agreements;
} share;

static void compare_neighbours(share *own, size_t place, lm_ballot *ballot) {
  const lm_survey *survey = own->survey;
  size_t width = survey->profile->rule->width;
  uint32_t neighbours[LM_MAX_NEIGHBOURS], row = survey->own->rows[place];
  size_t count =
      lm_blocks_search(survey->among, survey->own, place, survey->neighbours, ballot, neighbours);
  for (size_t i = 0; i < count; i++)
    __builtin_prefetch(lm_values_of(survey->profile, neighbours[i]));
  for (size_t i = 0; i < count; i++) {
    uint32_t pair[2] = {row, neighbours[i]};
    if (survey->own == survey->among ? row == pair[1]
                                     : !lm_groups_fit(survey->groups, row, pair[1]))
      continue;
    lm_agreement agreements[LM_MAX_SIMILAR];
    lm_compare_rows(survey->profile, row, pair[1], agreements);
    double bits = lm_bits_of(agreements, width);
    if (bits >= survey->least_bits && (bits > 0 || lm_worst_of(agreements, width) > LM_APART)) {
      lm_append(&own->rows, pair, sizeof pair);
      lm_append(&own->agreements, agreements, width * sizeof *agreements);
    }
  }
}

static lm_status run_share(void *context, size_t item, lm_error *err) {
  share *own = (share *)context + item;
  lm_arena scratch = {0};
  lm_ballot *ballot = lm_alloc_zeros(&scratch, 1, sizeof *ballot);
  own->rows.arena = own->agreements.arena = &own->memory;
  for (size_t i = own->first; ballot && i < own->end; i++)
    compare_neighbours(own, i * own->survey->own->count / own->survey->count, ballot);
  lm_arena_free(&scratch);
  return ballot && !own->rows.failed && !own->agreements.failed ? LM_OK : lm_no_memory(err);
}

static lm_status gather(const share *shares, size_t count, size_t width, lm_arena *arena,
                        lm_comparisons *out, lm_error *err) {
  out->count = 0;
  for (size_t i = 0; i < count; i++)
    out->count += shares[i].rows.size / sizeof *out->rows;
  void *rows = out->rows = lm_alloc(arena, out->count, sizeof *out->rows);
  void *agreements = out->agreements = lm_alloc(arena, out->count, width * sizeof(lm_agreement));
  if (!rows || !agreements)
    return lm_no_memory(err);
  for (const share *one = shares; one < shares + count; one++) {
    if (one->rows.size) {
      rows = mempcpy(rows, one->rows.bytes, one->rows.size);
      agreements = mempcpy(agreements, one->agreements.bytes, one->agreements.size);
    }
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
