#include "value/scaled.h"

enum { WORD_DIGITS = 18 };

#define WORD INT64_C(1000000000000000000)

lm_wide lm_wide_power(int exponent) {
  lm_wide power = 1;
  for (; exponent >= WORD_DIGITS; exponent -= WORD_DIGITS)
    power *= WORD;
  int64_t rest = 1;
  while (exponent--)
    rest *= 10;
  return power * rest;
}

bool lm_scaled_read(lm_cell decimal, lm_scaled *out) {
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
  if (more > WORD_DIGITS || number->units != (int64_t)number->units) {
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

const char *lm_scaled_spell(lm_arena *arena, lm_scaled number, lm_cell *out) {
  char digits[3 * WORD_DIGITS], *end = digits + sizeof digits, *at = end;
  lm_wide rest = number.units < 0 ? -number.units : number.units;
  for (; rest >= WORD; rest /= WORD) {
    uint64_t word = (uint64_t)(rest % WORD);
    for (int i = 0; i < WORD_DIGITS; i++, word /= 10)
      *--at = (char)('0' + word % 10);
  }
  for (uint64_t word = (uint64_t)rest; word; word /= 10)
    *--at = (char)('0' + word % 10);
  return lm_decimal_spell(arena, number.units < 0, lm_text_until(at, end), number.scale, out);
}
