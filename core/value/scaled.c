#include "value/scaled.h"

#include "value/text.h"

#define WORD INT64_C(1000000000000000000)

const int64_t lm_powers[] = {1,
                             10,
                             100,
                             1000,
                             10000,
                             100000,
                             1000000,
                             10000000,
                             100000000,
                             1000000000,
                             10000000000,
                             100000000000,
                             1000000000000,
                             10000000000000,
                             100000000000000,
                             1000000000000000,
                             10000000000000000,
                             100000000000000000,
                             WORD};

lm_wide lm_wide_power(int exponent) {
  lm_wide power = 1;
  for (; exponent >= LM_WORD_DIGITS; exponent -= LM_WORD_DIGITS)
    power *= WORD;
  return power * lm_powers[exponent];
}

bool lm_scaled_read_long(lm_cell decimal, lm_scaled *out) {
  if (decimal.size > LM_WIDE_DIGITS)
    return false;
  bool negative = decimal.text[0] == '-';
  lm_scaled number = {0};
  for (size_t at = negative; at < decimal.size; at++) {
    if (decimal.text[at] == '.')
      number.scale = (int)(decimal.size - at - 1);
    else
      number.units = number.units * 10 + (decimal.text[at] - '0');
  }
  *out = (lm_scaled){negative ? -number.units : number.units, number.scale};
  return true;
}

/* Gives a number `scale` places, if it then has at most LM_WIDE_DIGITS. */
static bool widen(lm_scaled *number, int scale) {
  int more = scale - number->scale;
  /* Most numbers are far from the limit, which is dearer to work out. */
  if (more > LM_WORD_DIGITS || number->units != (int64_t)number->units) {
    lm_wide limit = lm_wide_power(LM_WIDE_DIGITS - more);
    if (number->units >= limit || number->units <= -limit)
      return false;
  }
  if (more)
    *number = (lm_scaled){number->units * lm_wide_power(more), scale};
  return true;
}

bool lm_scaled_add(lm_scaled *a, lm_scaled b) {
  lm_scaled sum = *a;
  int scale = sum.scale > b.scale ? sum.scale : b.scale;
  if (!widen(&sum, scale) || !widen(&b, scale))
    return false;
  *a = (lm_scaled){sum.units + b.units, scale};
  return true;
}

typedef uint64_t two_words __attribute__((vector_size(16)));

/* The eight digits of a number below 10^8, one a byte, the first lowest. */
static inline uint64_t spread_digits(uint64_t number) {
  uint64_t fours = number / 10000 | number % 10000 << 32;
  uint64_t high = fours * 10486 >> 20 & UINT64_C(0x0000007F0000007F);
  uint64_t twos = high | (fours - high * 100) << 16;
  high = twos * 103 >> 10 & UINT64_C(0x000F000F000F000F);
  return high | (twos - high * 10) << 8;
}

/* Spells up to sixteen digits, at least one of them whole, with no branch on how many there are. */
static const char *spell_short(lm_arena *arena, int64_t units, int scale, lm_cell *out) {
  enum { DIGITS = 16, MOST = DIGITS + 2 };
  char *start = lm_reserve(arena, MOST);
  if (!start)
    return lm_out_of_memory;
  /* Room that does not depend on the digits lets the next number start before this one ends. */
  lm_commit(arena, start + MOST);
  uint64_t size = (uint64_t)(units < 0 ? -units : units), zeros = UINT64_C(0x3030303030303030);
  two_words halves = {spread_digits(size / 100000000) | zeros,
                      spread_digits(size % 100000000) | zeros};
  int point = DIGITS - scale;
  uint32_t shown = lm_vector_bits((lm_vector)halves != '0') | 1U << (point - 1);
  int first = __builtin_ctz(shown), places = 32 - __builtin_clz(shown) - point;
  lm_wide digits = (lm_wide)halves[1] << 64 | halves[0];
  lm_wide whole = digits >> 8 * first, fraction = digits >> 8 * (point % DIGITS);
  *start = '-';
  char *to = start + (units < 0);
  memcpy(to, &whole, DIGITS);
  to += point - first;
  *to = '.';
  memcpy(to + 1, &fraction, DIGITS);
  *out = lm_text_until(start, to + places + (places != 0));
  return NULL;
}

const char *lm_scaled_spell(lm_arena *arena, lm_scaled number, lm_cell *out) {
  if (number.units < lm_powers[16] && number.units > -lm_powers[16] && number.scale >= 0 &&
      number.scale < 16)
    return spell_short(arena, (int64_t)number.units, number.scale, out);
  char digits[3 * LM_WORD_DIGITS], *end = digits + sizeof digits, *at = end;
  lm_wide rest = number.units < 0 ? -number.units : number.units;
  for (; rest >= WORD; rest /= WORD) {
    uint64_t word = (uint64_t)(rest % WORD);
    for (int i = 0; i < LM_WORD_DIGITS; i++, word /= 10)
      *--at = (char)('0' + word % 10);
  }
  for (uint64_t word = (uint64_t)rest; word; word /= 10)
    *--at = (char)('0' + word % 10);
  return lm_decimal_spell(arena, number.units < 0, lm_text_until(at, end), number.scale, out);
}
