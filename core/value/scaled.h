/* Decimals of few digits as 128-bit integers: the fast path of arithmetic and sums. */
#ifndef LM_SCALED_H
#define LM_SCALED_H

#include "value/decimal.h"

__extension__ typedef __int128 lm_wide;

/* Two numbers of this many digits can be added without overflow. */
enum { LM_WIDE_DIGITS = 37, LM_WORD_DIGITS = 18 };

extern const int64_t lm_powers[LM_WORD_DIGITS + 1];

/* `units` divided by 10 to the power of `scale`. */
typedef struct {
  lm_wide units;
  int scale;
} lm_scaled;

/* 10 to a power of at most LM_WIDE_DIGITS. */
lm_wide lm_wide_power(int exponent);

/* Reads one to eight bytes of digits and a point at once, with no branch on where the point is. */
static inline lm_scaled lm_scaled_of_word(lm_cell text) {
  uint64_t word = lm_load64(text.text) << (64 - 8 * text.size);
  /* Of these bytes, only the point has bit 5 without bit 4. */
  uint64_t point = word >> 5 & ~word >> 4 & UINT64_C(0x0101010101010101);
  uint64_t before = point - (point != 0), after = ~(before | point * 0xFF);
  word = ((word & before) << 8 | (word & after)) & UINT64_C(0x0F0F0F0F0F0F0F0F);
  word = (word * 10 + (word >> 8)) & UINT64_C(0x00FF00FF00FF00FF);
  word = (word * 100 + (word >> 16)) & UINT64_C(0x0000FFFF0000FFFF);
  return (lm_scaled){(uint32_t)(word * 10000 + (word >> 32)),
                     __builtin_clzll(point | 1) / 8 * (point != 0)};
}

/* False when the decimal is too long. */
bool lm_scaled_read(lm_cell decimal, lm_scaled *out);

/* Adds `b` to `a`. False, with `a` as it was, when the sum might not fit. */
bool lm_scaled_add(lm_scaled *a, lm_scaled b);

const char *lm_scaled_spell(lm_arena *arena, lm_scaled number, lm_cell *out);

#endif
