#include "fuse/gap.h"

#include "value/arithmetic.h"
#include "value/scaled.h"

enum { DAY_PLACES = 6, SECONDS_A_DAY = 86400 };

void lm_gap_widen(lm_gap *gap, lm_cell value) {
  if (!value.size)
    return;
  if (!gap->low.size)
    gap->low = gap->high = value;
  else if (lm_compare(gap->type, value, gap->low) < 0)
    gap->low = value;
  else if (lm_compare(gap->type, value, gap->high) > 0)
    gap->high = value;
}

const char *lm_gap_measure(const lm_gap *gap, lm_arena *arena, lm_cell *out) {
  if (gap->type == LM_NUMERIC)
    return lm_decimal_subtract(arena, gap->high, gap->low, out);
  lm_scaled size = {.units = (lm_wide)gap->high.number - gap->low.number};
  if (gap->by_day)
    size.units = lm_zone_day(gap->zone, gap->high.number) - lm_zone_day(gap->zone, gap->low.number);
  else if (gap->type == LM_TIME)
    size = (lm_scaled){(size.units + SECONDS_A_DAY - 1) / SECONDS_A_DAY, DAY_PLACES};
  return lm_scaled_spell(arena, size, out);
}
