#include "value/scaled.h"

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

bool lm_scaled_read(lm_cell decimal, lm_scaled *out) {
  if (decimal.size > LM_WIDE_DIGITS)
    return false;
  bool negative = decimal.text[0] == '-';
  size_t head = lm_min(decimal.size - negative, 8);
  lm_scaled number = lm_scaled_of_word(lm_text(decimal.text + negative, head));
  bool is_fraction = number.scale || decimal.text[negative + head - 1] == '.';
  for (size_t at = negative + head; at < decimal.size; at++) {
    if (decimal.text[at] == '.') {
      is_fraction = true;
    } else {
      number.units = number.units * 10 + (decimal.text[at] - '0');
      number.scale += is_fraction;
    }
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

const char *lm_scaled_spell(lm_arena *arena, lm_scaled number, lm_cell *out) {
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
