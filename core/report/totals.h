/* The exact totals of a number column by source, and why each differs from the first source's.
 * Every value is in its source's total, and in one part of each comparison that it takes part in,
 * unless the two sides agree on it. So the parts add up to the difference. */
#ifndef LM_REPORT_TOTALS_H
#define LM_REPORT_TOTALS_H

#include "report/groups.h"
#include "value/sum.h"

typedef enum {
  LM_PART_TOTAL,
  LM_PART_MISSING,    /* The key is in the first source, and not in this one. */
  LM_PART_EXTRA,      /* The reverse. */
  LM_PART_DUPLICATES, /* Values after a source's first for the key. */
  LM_PART_EMPTY,      /* Both have the key, and one has no value. */
  LM_PART_CONFLICTS,
  LM_PART_ACCEPTED, /* The values differ, and are no conflict. */
  LM_PART_COUNT,
} lm_part;

/* A part is `own` less `base`, which sums the first source's values. The first source's duplicates
 * count against every other, and are kept once, as its own. */
typedef struct {
  lm_sum own[LM_PART_COUNT], base[LM_PART_COUNT];
} lm_totals;

/* Adds `column` to `totals`, which has an item for each source. `holders` are the sources that
 * have the column, in order. Returns NULL or a reason (text.h). */
const char *lm_add_totals(lm_totals *totals, const size_t *holders, size_t holder_count,
                          const lm_groups *groups, lm_column column, lm_arena *arena);

#endif
