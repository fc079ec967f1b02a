/* How far apart some numbers, dates or times are. */
#ifndef LM_GAP_H
#define LM_GAP_H

#include "value/text.h"
#include "value/zone.h"

/* Start one with no bounds. */
typedef struct {
  lm_type type;
  bool by_day; /* Times count as their days in `zone`. */
  const lm_zone *zone;
  lm_cell low, high;
} lm_gap;

static inline bool lm_has_gaps(lm_type type) {
  return type == LM_NUMERIC || type == LM_BIGINT || type == LM_DATE || type == LM_TIME;
}

/* Takes in one more value. Null is none. */
void lm_gap_widen(lm_gap *gap, lm_cell value);

/* The largest value minus the smallest, as a decimal. Dates and times give days, rounded up to
 * the millionth. Returns NULL or a reason (text.h). */
const char *lm_gap_measure(const lm_gap *gap, lm_arena *arena, lm_cell *out);

#endif
