/* Rules and decisions: whether the values of one key agree, and which of them wins. */
#ifndef LM_RULES_H
#define LM_RULES_H

#include "fuse/decisions.h"
#include "fuse/fuse.h"
#include "value/conflicts.h"

/* What one thread needs to hear the groups of one batch, in order. */
typedef struct {
  lm_advisor *advisor;
  lm_arena *arena;
  lm_buffer rows, votes, entries; /* Working memory. */
  lm_buffer choices;              /* Those of every group so far (fuse.h). */
  uint32_t *won;                  /* For each column, its winning row or LM_NO_ROW. */
  lm_decided decided;
} lm_court;

/* A fused row. It comes with each column's first value, and a dispute wherever another differs. */
typedef struct {
  lm_cell **columns;
  size_t row;
  bool *disputes;
} lm_outcome;

/* False without memory. */
bool lm_court_open(lm_court *court, const lm_fuse *fuse, lm_advisor *advisor, lm_arena *arena);

/* Amends the outcome by the rules and the decisions. */
LM_MUST_CHECK lm_status lm_court_hear(lm_court *court, lm_group group, lm_outcome outcome,
                                      lm_error *err);

/* Whether a column's values, which are not all equal, agree by its rules. */
LM_MUST_CHECK lm_status lm_rules_agree(lm_court *court, lm_group group, size_t column, bool *agree,
                                       lm_error *err);

/* Sets the column's place in `court->won`. `differ` tells whether its values are not all equal. */
LM_MUST_CHECK lm_status lm_rules_choose(lm_court *court, lm_group group, size_t column, bool differ,
                                        lm_error *err);

/* Appends an entry for each value that the column has. */
static inline void lm_group_list(lm_group group, size_t column, lm_buffer *out) {
  lm_column from = lm_group_column(group, column);
  lm_cell name = group.fuse->columns[column].name;
  for (size_t row = group.first; row < group.end; row++)
    if (from.cells[row].size)
      lm_conflict_append(out, from.type,
                         (lm_conflict){name, lm_group_source(group, row), from.cells[row]});
}

#endif
