/* The steps between a resolution and its ledger, which has a stored table for each source: where
 * each row stands, why, and since when. `step.uses` is the resolution. */
#ifndef LM_LEDGER_H
#define LM_LEDGER_H

#include "resolve/cascade.h"
#include "table/step.h"

/* A ledger's slots, as lua/lm/resolve/ledger.lua names them. */
enum {
  LM_LEDGER_KEY,
  LM_LEDGER_ENTITY,
  LM_LEDGER_IDENTITY,
  LM_LEDGER_SINCE,
  LM_LEDGER_RULE,
  LM_LEDGER_OTHER_SOURCE,
  LM_LEDGER_OTHER,
  LM_LEDGER_PROBABILITY, /* In ten-thousandths. */
  LM_LEDGER_COLUMNS,
  LM_LEDGER_SHARES,
  LM_LEDGER_OPEN_RULE,
  LM_LEDGER_CANDIDATES,
  LM_LEDGER_WIDTH,
};

typedef struct {
  lm_step step;
  const lm_party *party;
  int64_t now;
  size_t batch_rows;
} lm_ledger_step;

/* Before resolving: notes the entity ids in a batch of the last ledger, of which it needs no more.
 */
lm_step_run lm_recall_run;

/* After resolving: keeps the rows of the last ledger that no longer hold, and notes since when the
 * others do. */
lm_step_run lm_supersede_run;

/* After that: fills a batch with the part of the new ledger whose number is its `sequence`. */
lm_step_run lm_ledger_run;

#endif
