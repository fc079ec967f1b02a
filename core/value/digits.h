/* Writes decimal digits eight at a time, with no branch on how many there are. Each function may
 * spoil the rest of eight bytes. */
#ifndef LM_DIGITS_H
#define LM_DIGITS_H

#include "base/bytes.h"

enum { LM_EIGHT_DIGITS = 100000000 };

/* The eight digits of a number below 10^8, one a byte, the first lowest. */
static inline uint64_t lm_spread_digits(uint64_t number) {
  uint64_t fours = number / 10000 | number % 10000 << 32;
  uint64_t high = fours * 10486 >> 20 & UINT64_C(0x0000007F0000007F);
  uint64_t twos = high | (fours - high * 100) << 16;
  high = twos * 103 >> 10 & UINT64_C(0x000F000F000F000F);
  return high | (twos - high * 10) << 8;
}

/* Writes the last `count` of the eight digits in `spread`. */
static inline char *lm_put_digits(char *to, uint64_t spread, unsigned count) {
  lm_store64(to, (spread | UINT64_C(0x3030303030303030)) >> (32 - 4 * count) >> (32 - 4 * count));
  return to + count;
}

/* Writes any number, with no zeros before it. */
static inline char *lm_put_whole(char *to, uint64_t number) {
  uint64_t groups[2];
  size_t count = 0;
  for (; number >= LM_EIGHT_DIGITS; number /= LM_EIGHT_DIGITS)
    groups[count++] = number % LM_EIGHT_DIGITS;
  uint64_t spread = lm_spread_digits(number);
  to = lm_put_digits(to, spread, 8 - (unsigned)__builtin_ctzll(spread | UINT64_C(1) << 56) / 8);
  while (count)
    to = lm_put_digits(to, lm_spread_digits(groups[--count]), 8);
  return to;
}

#endif
