#include "value/scaled.h"

enum { WORD_DIGITS = 18 };

#define WORD INT64_C(1000000000000000000)

static const int64_t POWERS[WORD_DIGITS + 1] = {1,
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
  for (; exponent >= WORD_DIGITS; exponent -= WORD_DIGITS)
    power *= WORD;
  return power * POWERS[exponent];
}

/* Reads up to eight bytes of digits and a point at once, with no branch on where the point is. */
static lm_scaled read_word(lm_cell text) {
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

bool lm_scaled_read(lm_cell decimal, lm_scaled *out) {
  if (decimal.size > LM_WIDE_DIGITS)
    return false;
  bool negative = decimal.text[0] == '-';
  size_t head = lm_min(decimal.size - negative, 8);
  lm_scaled number = read_word(lm_text(decimal.text + negative, head));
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
  /* Most often a short number joins a short sum that has as many places, or a few more. */
  unsigned more = (unsigned)(a->scale - b.scale);
  if (more <= WORD_DIGITS && a->units == (int64_t)a->units && b.units == (int64_t)b.units) {
    a->units += (lm_wide)(int64_t)b.units * POWERS[more];
    return true;
  }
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
