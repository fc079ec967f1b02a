#include "resolve/exact.h"

/* A source's open rows by key. Rows are held plus 1, so that 0 ends a list. */
typedef struct {
  uint32_t first, count;
} holders;

static holders *list_by_key(const lm_groups *groups, const lm_rule *rule, const lm_party *own,
                            const lm_party *other, uint32_t *next, lm_arena *scratch) {
  holders *by_key = lm_alloc_zeros(scratch, rule->lexicons->count + 1, sizeof *by_key);
  for (uint32_t row = own->end; by_key && row-- > own->first;) {
    if (lm_groups_lack(groups, row, other)) {
      holders *list = &by_key[rule->values[row]];
      next[row] = list->first;
      *list = (holders){row + 1, list->count + 1};
    }
  }
  return by_key;
}

static size_t count_pairs(size_t left, size_t right) {
  return left * right - (left - lm_min(left, LM_LISTED)) * (right - lm_min(right, LM_LISTED));
}

/* Where both sides are crowded, each row meets only the first few of the other side. */
static void pair_up(const lm_groups *groups, const lm_rule *rule, holders left, holders right,
                    const uint32_t *next, lm_buffer *pairs) {
  bool complete = left.count <= LM_LISTED || right.count <= LM_LISTED;
  for (uint32_t a = left.first, i = 0; a; a = next[a - 1], i++) {
    for (uint32_t b = right.first, j = 0; b && lm_min(i, j) < LM_LISTED; b = next[b - 1], j++) {
      lm_pair pair = {.a = a - 1, .b = b - 1, .rule = rule, .sure = complete};
      if (lm_groups_fit(groups, pair.a, pair.b))
        lm_append(pairs, &pair, sizeof pair);
    }
  }
}

bool lm_exact_pairs(const lm_groups *groups, const lm_rule *rule, const lm_party *left,
                    const lm_party *right, lm_buffer *pairs) {
  lm_arena scratch = {0};
  uint32_t *next = lm_alloc(&scratch, groups->roster->rows, sizeof *next);
  holders *lefts = next ? list_by_key(groups, rule, left, right, next, &scratch) : NULL;
  holders *rights = lefts ? list_by_key(groups, rule, right, left, next, &scratch) : NULL;
  size_t keys = rights ? rule->lexicons->count : 0, most = 0;
  for (size_t key = 1; key <= keys; key++)
    most += count_pairs(lefts[key].count, rights[key].count);
  lm_buffer_room(pairs, most * sizeof(lm_pair));
  for (size_t key = 1; key <= keys; key++) {
    uint32_t ahead = rights[lm_min(key + 16, keys)].first;
    __builtin_prefetch(&groups->members[ahead - (ahead > 0)].parties);
    __builtin_prefetch(&next[ahead - (ahead > 0)]);
    pair_up(groups, rule, lefts[key], rights[key], next, pairs);
  }
  lm_arena_free(&scratch);
  return rights && !pairs->failed;
}
