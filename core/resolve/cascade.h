/* A resolution: assertions first, then each rule on what is still open, then an id for each group.
 */
#ifndef LM_CASCADE_H
#define LM_CASCADE_H

#include "resolve/groups.h"

/* A pair that was not linked and still could be, as seen from one of its rows. */
typedef struct lm_doubt lm_doubt;
struct lm_doubt {
  const lm_pair *pair;
  const lm_doubt *next; /* By rule, then the likeliest first. */
};

typedef struct {
  lm_shared shared;
  lm_roster roster;
  lm_buffer same, distinct; /* Of lm_pair: the assertions. */
  int64_t last_id;          /* The largest entity id ever given. */
  int64_t *ids;             /* By row: its entity's id in the last run or 0, then in this one. */
  int64_t *since;           /* By row: when it came to stand as it does, or 0 for now. */

  lm_groups groups;
  const lm_doubt **doubts; /* By row. */
  size_t *joined;          /* Groups joined by assertions, then by each rule. */
  size_t open_rows;        /* Those that have doubts. */
} lm_resolution;

/* A resolution whose roster the caller describes, in its shared arena; or NULL. */
lm_resolution *lm_resolution_new(void);

/* Makes room for the rows of the roster. */
LM_MUST_CHECK lm_status lm_resolution_prepare(lm_resolution *resolution, lm_error *err);

/* Forms the groups, once the rows, their earlier ids and the assertions are in. */
LM_MUST_CHECK lm_status lm_resolve(lm_resolution *resolution, lm_error *err);

#endif
