#include "resolve/cascade.h"

#include "resolve/exact.h"
#include "resolve/similar.h"

#include <stdlib.h>

static void close_resolution(void *object) {
  lm_roster_free(&((lm_resolution *)object)->roster);
}

lm_resolution *lm_resolution_new(void) {
  return lm_shared_new(sizeof(lm_resolution), close_resolution);
}

lm_status lm_resolution_prepare(lm_resolution *resolution, lm_error *err) {
  lm_arena *arena = resolution->same.arena = resolution->distinct.arena = &resolution->shared.arena;
  const lm_roster *roster = &resolution->roster;
  resolution->ids = lm_alloc_zeros(arena, roster->rows, sizeof *resolution->ids);
  resolution->joined = lm_alloc_zeros(arena, 1 + roster->rule_count, sizeof *resolution->joined);
  if (resolution->last_id)
    resolution->since = lm_alloc_zeros(arena, roster->rows, sizeof *resolution->since);
  if (!resolution->ids || !resolution->joined || (resolution->last_id && !resolution->since))
    return lm_no_memory(err);
  return lm_roster_prepare(&resolution->roster, err);
}

static lm_status find_pairs(const lm_groups *groups, const lm_rule *rule, lm_buffer *pairs,
                            lm_error *err) {
  const lm_party *first = groups->roster->parties, *end = first + groups->roster->party_count;
  for (const lm_party *left = first; left < end; left++) {
    for (const lm_party *right = left + 1; right < end; right++) {
      if (rule->columns.size)
        LM_TRY(lm_similar_pairs(groups, rule, left, right, pairs, err));
      else if (!lm_exact_pairs(groups, rule, left, right, pairs))
        return lm_no_memory(err);
    }
  }
  return LM_OK;
}

static size_t count_groups(const lm_groups *groups) {
  size_t count = 0;
  for (uint32_t row = 0; row < groups->roster->rows; row++)
    count += groups->members[row].group == row;
  return count;
}

/* Leaves each rule's pairs in `found`. */
static lm_status apply_rules(lm_resolution *resolution, lm_buffer *found, lm_error *err) {
  lm_groups *groups = &resolution->groups;
  size_t count, before = resolution->roster.rows;
  lm_pair *pairs = lm_pairs_in(&resolution->same, &count);
  for (size_t i = 0; i < count; i++)
    lm_groups_join(groups, &pairs[i]);
  for (size_t i = 0;; i++) {
    resolution->joined[i] = before - count_groups(groups);
    before -= resolution->joined[i];
    if (i == resolution->roster.rule_count)
      return LM_OK;
    const lm_rule *rule = &resolution->roster.rules[i];
    if (!rule->columns.size)
      lm_lexicon_free(rule->lexicons);
    found[i] = (lm_buffer){.arena = &resolution->shared.arena};
    LM_TRY(find_pairs(groups, rule, &found[i], err));
    pairs = lm_pairs_in(&found[i], &count);
    if (!lm_groups_settle(groups, pairs, count))
      return lm_no_memory(err);
  }
}

static int likeliest_first(const void *one, const void *other) {
  const lm_pair *a = ((const lm_doubt *)one)->pair, *b = ((const lm_doubt *)other)->pair;
  if (a->probability != b->probability)
    return a->probability > b->probability ? -1 : 1;
  return (a > b) - (a < b);
}

static bool is_open(const lm_groups *groups, const lm_pair *pair) {
  return !pair->sure && lm_groups_fit(groups, pair->a, pair->b);
}

/* An exact rule's ties are paired anew if later rules have broken into them, because those may
 * have taken the few candidates that the rows of a crowded key were given. */
static lm_status renew_ties(const lm_groups *groups, const lm_rule *rule, lm_buffer *found,
                            lm_error *err) {
  size_t count;
  const lm_pair *pairs = lm_pairs_in(found, &count);
  bool broken = false;
  for (size_t i = 0; i < count && !broken; i++)
    broken = !pairs[i].sure && !is_open(groups, &pairs[i]);
  if (!broken)
    return LM_OK;
  *found = (lm_buffer){.arena = found->arena};
  LM_TRY(find_pairs(groups, rule, found, err));
  lm_pair *renewed = lm_pairs_in(found, &count);
  for (size_t i = 0; i < count; i++)
    renewed[i].sure = false;
  return LM_OK;
}

static void add_doubt(lm_resolution *resolution, uint32_t row, lm_doubt *doubt) {
  resolution->open_rows += !resolution->doubts[row];
  doubt->next = resolution->doubts[row];
  resolution->doubts[row] = doubt;
}

/* Puts a rule's open pairs in front of their rows' doubts. */
static lm_status add_doubts(lm_resolution *resolution, const lm_rule *rule, lm_buffer *found,
                            lm_error *err) {
  lm_arena *arena = &resolution->shared.arena;
  if (!rule->columns.size)
    LM_TRY(renew_ties(&resolution->groups, rule, found, err));
  size_t total, count = 0;
  const lm_pair *pairs = lm_pairs_in(found, &total);
  for (size_t i = 0; i < total; i++)
    count += is_open(&resolution->groups, &pairs[i]);
  if (!count)
    return LM_OK;
  if (!resolution->doubts)
    resolution->doubts = lm_alloc_zeros(arena, resolution->roster.rows, sizeof(lm_doubt *));
  lm_doubt *doubts = lm_alloc(arena, 2 * count, sizeof *doubts), *doubt = doubts;
  if (!doubts || !resolution->doubts)
    return lm_no_memory(err);
  for (size_t i = 0; i < total; i++)
    if (is_open(&resolution->groups, &pairs[i]))
      *doubt++ = (lm_doubt){&pairs[i], NULL};
  if (rule->columns.size)
    qsort(doubts, count, sizeof *doubts, likeliest_first);
  memcpy(doubts + count, doubts, count * sizeof *doubts);
  for (size_t i = count; i--;) {
    add_doubt(resolution, doubts[i].pair->a, &doubts[i]);
    add_doubt(resolution, doubts[i].pair->b, &doubts[count + i]);
  }
  return LM_OK;
}

/* A group keeps the id of its row from the earliest source, unless an earlier group has kept that
 * id. The others get new ones. */
static bool assign_ids(lm_resolution *resolution, lm_arena *scratch) {
  const lm_member *members = resolution->groups.members;
  size_t rows = resolution->roster.rows;
  int64_t *ids = resolution->ids, *by_group = lm_alloc_zeros(scratch, rows, sizeof *by_group);
  uint8_t *kept = lm_alloc_zeros(scratch, (size_t)resolution->last_id / 8 + 1, 1);
  if (!by_group || !kept)
    return false;
  for (size_t row = 0; row < rows; row++) {
    int64_t id = ids[row];
    if (id && !by_group[members[row].group] && !(kept[id / 8] >> id % 8 & 1)) {
      by_group[members[row].group] = id;
      kept[id / 8] |= (uint8_t)(1 << id % 8);
    }
  }
  for (size_t row = 0; row < rows; row++) {
    int64_t *id = &by_group[members[row].group];
    ids[row] = *id = *id ? *id : ++resolution->last_id;
  }
  return true;
}

lm_status lm_resolve(lm_resolution *resolution, lm_error *err) {
  const lm_roster *roster = &resolution->roster;
  for (size_t i = 0; i < roster->party_count; i++)
    if (roster->parties[i].added != roster->parties[i].end)
      return lm_fail(err, LM_EIO, "%s has fewer rows than the store says",
                     roster->parties[i].name.text);
  lm_arena *arena = &resolution->shared.arena, scratch = {0};
  size_t count;
  lm_pair *distinct = lm_pairs_in(&resolution->distinct, &count);
  lm_buffer *found = lm_alloc(arena, roster->rule_count, sizeof *found);
  if (!found || resolution->same.failed || resolution->distinct.failed ||
      !lm_groups_start(&resolution->groups, roster, distinct, count, arena))
    return lm_no_memory(err);
  LM_TRY(apply_rules(resolution, found, err));
  for (size_t i = roster->rule_count; i--;)
    LM_TRY(add_doubts(resolution, &roster->rules[i], &found[i], err));
  bool assigned = assign_ids(resolution, &scratch);
  lm_arena_free(&scratch);
  return assigned ? LM_OK : lm_no_memory(err);
}
