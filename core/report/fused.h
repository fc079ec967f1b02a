/* What the report reads of an entity's own rows. */
#ifndef LM_REPORT_FUSED_H
#define LM_REPORT_FUSED_H

#include "table/step.h"

/* Replaces a batch by one row for each of its members (fuse.h) from one source: the member's id,
 * and the id of the entity's row. */
typedef struct {
  lm_step step;
  size_t id, members, source;
} lm_list_members;
lm_step_run lm_list_members_run;

/* Adds a column that is true where some lookup found nothing, or found several rows that no
 * decision has settled; and else null. */
typedef struct {
  lm_step step;
  lm_slots matches, listings;
} lm_failed_lookups;
lm_step_run lm_failed_lookups_run;

#endif
