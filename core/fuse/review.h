/* Steps that read fused rows: to count them, and to say what they dispute. */
#ifndef LM_REVIEW_H
#define LM_REVIEW_H

#include "table/step.h"

/* Counts keyless rows; rows whose sources disagree; such rows by column; then, for each lookup,
 * the rows that found nothing and those that found several. */
typedef struct {
  lm_step step;
  size_t key, conflicts;
  const lm_cell *names;
  size_t name_count;
  lm_slots matches;
} lm_tally;
lm_step_run lm_tally_run;

enum { LM_TALLY_KEYLESS, LM_TALLY_DISPUTED, LM_TALLY_COLUMNS };

/* Whether any of the entries is from this source. */
bool lm_takes_part(lm_cell source, lm_cell conflicts);

/* Adds two columns: the names of the columns in conflict, and of the sources that take part, each
 * joined by commas. Sources come in the order of `sources`. */
typedef struct {
  lm_step step;
  size_t conflicts;
  const lm_cell *sources;
  size_t source_count;
} lm_parties;
lm_step_run lm_parties_run;

#endif
