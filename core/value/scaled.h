/* Decimals of few digits as 128-bit integers: the fast path of arithmetic and sums. */
#ifndef LM_SCALED_H
#define LM_SCALED_H

#include "value/decimal.h"

__extension__ typedef __int128 lm_wide;

/* Two numbers of this many digits can be added without overflow. */
enum { LM_WIDE_DIGITS = 37 };

/* `units` divided by 10 to the power of `scale`. */
typedef struct {
  lm_wide units;
  int scale;
} lm_scaled;

/* 10 to a power of at most LM_WIDE_DIGITS. */
lm_wide lm_wide_power(int exponent);

/* False when the decimal is too long. */
bool lm_scaled_read(lm_cell decimal, lm_scaled *out);

/* Adds `b` to `a`. False, with `a` as it was, when the sum might not fit. */
bool lm_scaled_add(lm_scaled *a, lm_scaled b);

const char *lm_scaled_spell(lm_arena *arena, lm_scaled number, lm_cell *out);

#endif
