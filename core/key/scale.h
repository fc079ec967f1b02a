/* Gives values of any type whole-number positions that compare with those of a known set of bounds
 * exactly as the values do. Two values between the same bounds may share a position. */
#ifndef LM_SCALE_H
#define LM_SCALE_H

#include "base/arena.h"
#include "value/cell.h"

typedef struct {
  lm_type type;
  size_t places;   /* Decimals that are short enough are shifted by this many places. */
  lm_cell *sorted; /* Otherwise a value is ranked among these bounds. */
  size_t count;
} lm_scale;

/* `bounds` may hold nulls, and their text must outlast the scale. False without memory. */
bool lm_scale_fit(lm_scale *scale, lm_arena *arena, lm_type type, const lm_cell *bounds,
                  size_t count);

/* Of a cell that is not null. */
int64_t lm_scale_position(const lm_scale *scale, lm_cell cell);

#endif
