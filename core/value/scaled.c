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

/* Past a word, the two sides of the point are spelled apart, so that no digit has to be moved. */
static lm_cell spell_short(char *room, int64_t units, int scale) {
  uint64_t size = lm_size_of(units);
  if (size < LM_EIGHT_DIGITS && scale < 8)
    return lm_word_spell(room, size, units < 0, (unsigned)scale);
  uint64_t whole = size / (uint64_t)lm_powers[scale], part = size % (uint64_t)lm_powers[scale];
  *room = '-';
  char *to = lm_put_whole(room + (units < 0), whole);
  *to++ = '.';
  uint64_t last = part * (uint64_t)lm_powers[scale > 8 ? 16 - scale : 8 - scale];
  if (scale > 8 && last % LM_EIGHT_DIGITS) {
    to = lm_put_digits(to, lm_spread_digits(last / LM_EIGHT_DIGITS), 8);
    last %= LM_EIGHT_DIGITS;
  } else if (scale > 8) {
    last /= LM_EIGHT_DIGITS;
  }
  uint64_t spread = lm_spread_digits(last);
  lm_put_digits(to, spread, 8);
  return lm_text_until(room, to + 8 - __builtin_clzll(spread | 1) / 8 - (ptrdiff_t)2 * !spread);
}

const char *lm_short_spell(lm_arena *arena, int64_t units, int scale, lm_cell *out) {
  enum { ROOM = LM_SHORT_DECIMAL + 2 };
  char *room = lm_reserve(arena, ROOM);
  if (!room)
    return lm_out_of_memory;
  /* Room that does not depend on the digits lets the next number start before this one ends. */
  lm_commit(arena, room + ROOM);
  *out = spell_short(room, units, scale);
  return NULL;
}

/* Writes LM_LIMB_DIGITS that end at `end`, and spoils the five bytes before them. */
static void put_limb(char *end, uint64_t limb) {
  const uint64_t eight = LM_EIGHT_DIGITS;
  lm_put_digits(end - 24, lm_spread_digits(limb / (eight * eight)), 8);
  lm_put_digits(end - 16, lm_spread_digits(limb / eight % eight), 8);
  lm_put_digits(end - 8, lm_spread_digits(limb % eight), 8);
}

const char *lm_scaled_spell_long(lm_arena *arena, lm_scaled number, lm_cell *out) {
  char room[8 + 2 * LM_LIMB_DIGITS], *end = room + sizeof room, *middle = end - LM_LIMB_DIGITS;
  uint64_t low, high = lm_divide_limbs(lm_wide_size_of(number.units), LM_LIMB_POWER, &low);
  if (low)
    put_limb(end, low);
  if (high)
    put_limb(middle, high);
  lm_cell digits = lm_text_until(high ? middle - LM_LIMB_DIGITS : middle, low ? end : middle);
  return lm_decimal_spell(arena, number.units < 0, digits,
                          number.scale - (low ? 0 : LM_LIMB_DIGITS), out);
}
