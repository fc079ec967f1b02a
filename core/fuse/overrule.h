/* Decisions on the cells that an ambiguous lookup left empty. */
#ifndef LM_OVERRULE_H
#define LM_OVERRULE_H

#include "table/step.h"
#include "value/zone.h"

/* Adds the lookup's columns again, with the decided values, and then its listing without those
 * cells. `step.uses` is a batch of decisions (decisions.h). */
typedef struct {
  lm_step step;
  size_t id, listing;
  lm_slots columns; /* In the order of the listing. */
  const lm_zone *zone;
} lm_overrule;
lm_step_run lm_overrule_run;

#endif
