/* Which rows are one thing. A group never holds two rows of one source, nor two that are asserted
 * to be distinct. */
#ifndef LM_GROUPS_H
#define LM_GROUPS_H

#include "resolve/roster.h"

/* Two rows that a rule, or a person, holds to be one thing. */
typedef struct {
  uint32_t a, b;
  const lm_rule *rule;   /* NULL for an assertion. */
  const int16_t *shares; /* Of a similar rule: each column's evidence, in tenths of a bit. */
  float probability;     /* Of a similar rule. */
  bool sure;             /* Enough for a link, if it has no rival. */
} lm_pair;

static inline lm_pair *lm_pairs_in(const lm_buffer *buffer, size_t *count) {
  *count = buffer->size / sizeof(lm_pair);
  return (lm_pair *)(void *)buffer->bytes;
}

static inline uint32_t lm_other_row(const lm_pair *pair, uint32_t row) {
  return pair->a == row ? pair->b : pair->a;
}

typedef struct {
  uint32_t group;      /* One of the group's rows, the same for all. */
  uint32_t next;       /* Round the group. */
  uint32_t parties;    /* A bit for each source in the group. */
  bool wary;           /* Some row of the group is asserted to be distinct from another. */
  const lm_pair *link; /* Why it is in the group. Together the links connect all its rows. */
} lm_member;

typedef struct {
  const lm_roster *roster;
  lm_member *members; /* By row. */
  const lm_pair *distinct;
  size_t distinct_count;
} lm_groups;

/* Starts with each row alone. It sorts `distinct`, and keeps it. False without memory. */
bool lm_groups_start(lm_groups *groups, const lm_roster *roster, lm_pair *distinct, size_t count,
                     lm_arena *arena);

/* Whether the group of `row` has no row of that source yet. */
static inline bool lm_groups_lack(const lm_groups *groups, uint32_t row, const lm_party *party) {
  return !(groups->members[row].parties >> (party - groups->roster->parties) & 1);
}

/* Whether the groups of two rows are two, and could be one. */
bool lm_groups_fit(const lm_groups *groups, uint32_t a, uint32_t b);

/* Makes the pair's groups one, if they fit. It keeps `pair`. */
void lm_groups_join(lm_groups *groups, const lm_pair *pair);

/* Joins those sure pairs that have no sure rival and do not together break a group's rules, so
 * that their order cannot matter. All of them must fit beforehand. False without memory. */
bool lm_groups_settle(lm_groups *groups, lm_pair *pairs, size_t count);

#endif
