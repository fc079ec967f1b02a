#include "resolve/groups.h"

#include <stdlib.h>

static uint64_t rows_of(const lm_pair *pair) {
  return (uint64_t)lm_min(pair->a, pair->b) << 32 | lm_max(pair->a, pair->b);
}

static int by_rows(const void *a, const void *b) {
  return (rows_of(a) > rows_of(b)) - (rows_of(a) < rows_of(b));
}

bool lm_groups_start(lm_groups *groups, const lm_roster *roster, lm_pair *distinct, size_t count,
                     lm_arena *arena) {
  lm_member *members = lm_alloc(arena, roster->rows, sizeof *members);
  if (!members)
    return false;
  for (size_t i = 0; i < roster->party_count; i++)
    for (uint32_t row = roster->parties[i].first; row < roster->parties[i].end; row++)
      members[row] = (lm_member){.group = row, .next = row, .parties = 1U << i};
  for (size_t i = 0; i < count; i++)
    members[distinct[i].a].wary = members[distinct[i].b].wary = true;
  if (count)
    qsort(distinct, count, sizeof *distinct, by_rows);
  *groups = (lm_groups){roster, members, distinct, count};
  return true;
}

static bool held_apart(const lm_groups *groups, uint32_t a, uint32_t b) {
  lm_pair rows = {.a = a, .b = b};
  do {
    do {
      if (bsearch(&rows, groups->distinct, groups->distinct_count, sizeof rows, by_rows))
        return true;
    } while ((rows.b = groups->members[rows.b].next) != b);
  } while ((rows.a = groups->members[rows.a].next) != a);
  return false;
}

bool lm_groups_fit(const lm_groups *groups, uint32_t a, uint32_t b) {
  const lm_member *one = &groups->members[a], *other = &groups->members[b];
  return !(one->parties & other->parties) &&
         !(one->wary && other->wary && held_apart(groups, a, b));
}

/* Gives `row` a new link, and hands each link that this displaces to the row at its other end. */
static void relink(lm_member *members, uint32_t row, const lm_pair *link) {
  for (const lm_pair *displaced; link; link = displaced) {
    displaced = members[row].link == link ? NULL : members[row].link;
    members[row].link = link;
    row = displaced ? lm_other_row(displaced, row) : row;
  }
}

void lm_groups_join(lm_groups *groups, const lm_pair *pair) {
  if (!lm_groups_fit(groups, pair->a, pair->b))
    return;
  lm_member *members = groups->members, a = members[pair->a], b = members[pair->b];
  members[pair->a].next = b.next;
  members[pair->b].next = a.next;
  members[pair->a].link = a.link ? a.link : pair;
  relink(members, pair->b, pair);
  uint32_t row = pair->a;
  do {
    members[row].group = a.group;
    members[row].parties = a.parties | b.parties;
    members[row].wary = a.wary || b.wary;
  } while ((row = members[row].next) != pair->a);
}

/* `choices` holds, by group and source, the one group that would bring that source, plus 1. */
enum { NO_CHOICE = 0, MANY_CHOICES = -1 };

static void offer(const lm_groups *groups, uint32_t *choices, uint32_t to, uint32_t row) {
  const lm_member *offered = &groups->members[row];
  choices += groups->members[to].group * groups->roster->party_count;
  for (uint32_t rest = offered->parties; rest; rest &= rest - 1) {
    uint32_t *choice = &choices[__builtin_ctz(rest)];
    bool alone = *choice == NO_CHOICE || *choice == offered->group + 1;
    *choice = alone ? offered->group + 1 : (uint32_t)MANY_CHOICES;
  }
}

static bool is_chosen(const lm_groups *groups, const uint32_t *choices, uint32_t by, uint32_t row) {
  choices += groups->members[by].group * groups->roster->party_count;
  for (uint32_t rest = groups->members[row].parties; rest; rest &= rest - 1)
    if (choices[__builtin_ctz(rest)] == (uint32_t)MANY_CHOICES)
      return false;
  return true;
}

/* A rule's pairs come in the order of one of their rows, and the other lies anywhere. */
LM_FETCHES void fetch_ahead(const lm_groups *groups, const uint32_t *choices, const lm_pair *pair,
                            const lm_pair *end) {
  uint32_t row = end - pair > 16 ? pair[16].b : 0;
  __builtin_prefetch(&groups->members[row]);
  __builtin_prefetch(&groups->members[row].link);
  if (choices)
    __builtin_prefetch(&choices[row * groups->roster->party_count]);
}

static bool doubt_rivals(const lm_groups *groups, lm_pair *pairs, size_t count, lm_arena *scratch) {
  const lm_roster *roster = groups->roster;
  uint32_t *choices = lm_alloc_zeros(scratch, roster->rows, roster->party_count * sizeof *choices);
  if (!choices)
    return false;
  for (const lm_pair *pair = pairs; pair < pairs + count; pair++) {
    fetch_ahead(groups, choices, pair, pairs + count);
    if (pair->sure) {
      offer(groups, choices, pair->a, pair->b);
      offer(groups, choices, pair->b, pair->a);
    }
  }
  for (lm_pair *pair = pairs; pair < pairs + count; pair++) {
    fetch_ahead(groups, choices, pair, pairs + count);
    pair->sure = pair->sure && is_chosen(groups, choices, pair->a, pair->b) &&
                 is_chosen(groups, choices, pair->b, pair->a);
  }
  return true;
}

/* What a group would become if every sure pair were joined: a union-find forest. */
typedef struct {
  uint32_t parent, parties;
  bool broken;
} chain;

static chain *chain_of(chain *chains, uint32_t row) {
  while (chains[row].parent != row)
    row = chains[row].parent = chains[chains[row].parent].parent;
  return &chains[row];
}

static bool doubt_chains(const lm_groups *groups, lm_pair *pairs, size_t count, lm_arena *scratch) {
  chain *chains = lm_alloc(scratch, groups->roster->rows, sizeof *chains);
  if (!chains)
    return false;
  for (size_t row = 0; row < groups->roster->rows; row++)
    chains[row] = (chain){groups->members[row].group, groups->members[row].parties, false};
  for (const lm_pair *pair = pairs; pair < pairs + count; pair++) {
    chain *a = chain_of(chains, pair->a), *b = chain_of(chains, pair->b);
    if (pair->sure && a != b) {
      a->broken = a->broken || b->broken || a->parties & b->parties;
      a->parties |= b->parties;
      b->parent = a->parent;
    }
  }
  for (size_t i = 0; i < groups->distinct_count; i++) {
    chain *a = chain_of(chains, groups->distinct[i].a);
    a->broken = a->broken || a == chain_of(chains, groups->distinct[i].b);
  }
  for (lm_pair *pair = pairs; pair < pairs + count; pair++)
    pair->sure = pair->sure && !chain_of(chains, pair->a)->broken;
  return true;
}

bool lm_groups_settle(lm_groups *groups, lm_pair *pairs, size_t count) {
  if (!count)
    return true;
  lm_arena scratch = {0};
  bool sound = doubt_rivals(groups, pairs, count, &scratch) &&
               (groups->roster->party_count == 2 || doubt_chains(groups, pairs, count, &scratch));
  lm_arena_free(&scratch);
  for (size_t i = 0; sound && i < count; i++) {
    fetch_ahead(groups, NULL, &pairs[i], pairs + count);
    if (pairs[i].sure)
      lm_groups_join(groups, &pairs[i]);
  }
  return sound;
}
