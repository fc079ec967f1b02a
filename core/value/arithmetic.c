#include "value/arithmetic.h"

#include "value/figures.h"
#include "value/text.h"

#include <gmp.h>
#include <stdlib.h>

static const char by_zero[] = "is a division by zero";

/* GMP ends the process when an allocation fails, so it is given room for the most digits that an
 * operation can reach, and never allocates. */
enum { LIMBS = 8 * LM_MAX_DIGITS / LM_LIMB_DIGITS };

static void zero_in(mpz_t number, mp_limb_t room[LIMBS]) {
  *number = (__mpz_struct){._mp_alloc = LIMBS, ._mp_d = room};
}

/* `units` divided by 10 to the power of `scale`. */
typedef struct {
  mpz_t units;
  mp_limb_t room[LIMBS];
  long scale;
  long digits; /* Significant ones, as it was read. */
} big;

static bool is_zero(lm_cell decimal) {
  return decimal.size == 1 && decimal.text[0] == '0';
}

/* The decimal has at most LM_MAX_DIGITS. */
static void big_read(lm_cell decimal, big *out) {
  char digits[LM_MAX_DIGITS + 2], *to = digits;
  out->scale = 0;
  for (size_t at = 0; at < decimal.size; at++) {
    if (decimal.text[at] == '.')
      out->scale = (long)(decimal.size - at - 1);
    else
      *to++ = decimal.text[at];
  }
  *to = '\0';
  out->digits = (long)strlen(digits + strspn(digits, "-0"));
  zero_in(out->units, out->room);
  mpz_set_str(out->units, digits, 10);
}

/* Spoils the number. mpz_get_str would allocate. */
static const char *big_spell(lm_arena *arena, big *number, lm_cell *out) {
  char digits[4 * LM_MAX_DIGITS + LM_SLACK], *end = digits + sizeof digits - LM_SLACK, *first = end;
  if (mpz_sizeinbase(number->units, 10) > (size_t)(end - digits))
    return lm_too_many_digits;
  bool negative = mpz_sgn(number->units) < 0;
  do {
    unsigned long part = mpz_tdiv_q_ui(number->units, number->units, LM_LIMB_POWER);
    for (int i = 0; i < LM_LIMB_DIGITS && (!i || part || mpz_sgn(number->units)); i++, part /= 10)
      *--first = (char)('0' + part % 10);
  } while (mpz_sgn(number->units));
  return lm_decimal_spell(arena, negative, lm_text_until(first, end), number->scale, out);
}

const char *lm_decimal_of_limbs(lm_arena *arena, bool negative, const uint64_t *limbs, size_t count,
                                int scale, lm_cell *out) {
  big number;
  number.scale = scale;
  zero_in(number.units, number.room);
  mpz_import(number.units, count, -1, sizeof *limbs, 0, 0, limbs);
  if (negative)
    mpz_neg(number.units, number.units);
  return big_spell(arena, &number, out);
}

/* Multiplies by 10 to a power, if that is positive. */
static void shift(mpz_t units, long exponent) {
  if (exponent <= 0)
    return;
  mpz_t power;
  mp_limb_t room[LIMBS];
  zero_in(power, room);
  mpz_ui_pow_ui(power, 10, (unsigned long)exponent);
  mpz_mul(units, units, power);
}

static void align(big *a, big *b) {
  shift(a->units, b->scale - a->scale);
  shift(b->units, a->scale - b->scale);
  a->scale = b->scale = a->scale > b->scale ? a->scale : b->scale;
}

/* Whether a quotient that was cut short moves away from zero. `half` orders what was cut against
 * one half. */
static bool rounds_away(lm_rounding rounding, int half, bool odd, bool negative) {
  switch (rounding) {
  case LM_HALF_UP:
    return half >= 0;
  case LM_HALF_EVEN:
    return half > 0 || (half == 0 && odd);
  case LM_CEILING:
    return !negative;
  case LM_FLOOR:
    return negative;
  default:
    return rounding == LM_UP;
  }
}

/* Divides `a` by `b`, which it spoils, to that many places. */
static void divide_to(big *a, big *b, long places, lm_rounding rounding) {
  long exponent = places + b->scale - a->scale;
  shift(a->units, exponent);
  shift(b->units, -exponent);
  bool negative = mpz_sgn(a->units) != mpz_sgn(b->units);
  mpz_t cut;
  mp_limb_t room[LIMBS];
  zero_in(cut, room);
  mpz_tdiv_qr(a->units, cut, a->units, b->units);
  mpz_mul_2exp(cut, cut, 1);
  if (mpz_sgn(cut) &&
      rounds_away(rounding, mpz_cmpabs(cut, b->units), mpz_odd_p(a->units), negative))
    (negative ? mpz_sub_ui : mpz_add_ui)(a->units, a->units, 1);
  a->scale = places;
}

static void big_add(big *a, big *b) {
  align(a, b);
  mpz_add(a->units, a->units, b->units);
}

static void big_subtract(big *a, big *b) {
  align(a, b);
  mpz_sub(a->units, a->units, b->units);
}

static void big_multiply(big *a, big *b) {
  mpz_mul(a->units, a->units, b->units);
  a->scale += b->scale;
}

static void big_divide(big *a, big *b) {
  long wanted = (long)lm_max(LM_QUOTIENT_DIGITS, lm_max((size_t)a->digits, (size_t)b->digits));
  long whole = (a->digits - a->scale) - (b->digits - b->scale), longer = a->digits - b->digits;
  /* With as many digits on each side, the larger lead tells if the quotient has one more. */
  shift(a->units, -longer);
  shift(b->units, longer);
  *(longer < 0 ? &a->scale : &b->scale) += longer < 0 ? -longer : longer;
  whole += mpz_cmpabs(a->units, b->units) >= 0;
  long places = whole < wanted ? wanted - whole : 0;
  divide_to(a, b, places, LM_HALF_EVEN);
}

static void big_floor_divide(big *a, big *b) {
  divide_to(a, b, 0, LM_FLOOR);
}

static void big_modulo(big *a, big *b) {
  align(a, b);
  mpz_fdiv_r(a->units, a->units, b->units);
}

/* Applies an operation that leaves its result in its first operand. */
static const char *apply(lm_arena *arena, void (*operation)(big *, big *), lm_cell a, lm_cell b,
                         lm_cell *out) {
  if (lm_decimal_digits(a) > LM_MAX_DIGITS || lm_decimal_digits(b) > LM_MAX_DIGITS)
    return lm_too_many_digits;
  big left, right;
  big_read(a, &left);
  big_read(b, &right);
  operation(&left, &right);
  return big_spell(arena, &left, out);
}

const char *lm_decimal_add(lm_arena *arena, lm_cell a, lm_cell b, lm_cell *out) {
  lm_scaled left, right;
  if (lm_scaled_read(a, &left) && lm_scaled_read(b, &right) && lm_scaled_add(&left, right))
    return lm_scaled_spell(arena, left, out);
  return apply(arena, big_add, a, b, out);
}

const char *lm_decimal_subtract(lm_arena *arena, lm_cell a, lm_cell b, lm_cell *out) {
  lm_scaled left, right;
  if (lm_scaled_read(a, &left) && lm_scaled_read(b, &right) &&
      lm_scaled_add(&left, (lm_scaled){-right.units, right.scale}))
    return lm_scaled_spell(arena, left, out);
  return apply(arena, big_subtract, a, b, out);
}

const char *lm_decimal_multiply(lm_arena *arena, lm_cell a, lm_cell b, lm_cell *out) {
  lm_scaled left, right;
  if (a.size + b.size <= LM_WIDE_DIGITS && lm_scaled_read(a, &left) && lm_scaled_read(b, &right))
    return lm_scaled_spell(arena, (lm_scaled){left.units * right.units, left.scale + right.scale},
                           out);
  return apply(arena, big_multiply, a, b, out);
}

const char *lm_decimal_divide(lm_arena *arena, lm_cell a, lm_cell b, lm_cell *out) {
  _Static_assert(LM_QUOTIENT_DIGITS == 2 * LM_LIMB_DIGITS, "a quotient is two limbs");
  lm_scaled left, right;
  if (is_zero(b))
    return by_zero;
  if (lm_max(a.size, b.size) > LM_WORD_DIGITS || !lm_scaled_read(a, &left) ||
      !lm_scaled_read(b, &right))
    return apply(arena, big_divide, a, b, out);
  return lm_scaled_spell(arena, lm_figures_quotient(left, right), out);
}

/* A quotient of 64-bit numbers is a multiple of one half, or further from any than rounding it to
 * LM_QUOTIENT_DIGITS would move it. So it may as well be rounded once. */
LM_ALWAYS_INLINE bool divide_units(lm_units a, lm_units b, size_t rows, int exponent,
                                   lm_rounding rounding, lm_cell *out) {
  int64_t up = lm_powers[exponent > 0 ? exponent : 0],
          down = lm_powers[exponent < 0 ? -exponent : 0];
  bool overflows = false;
  for (size_t row = 0; row < rows; row++) {
    lm_cell left = lm_units_at(a, row);
    int64_t dividend, divisor;
    overflows |= __builtin_mul_overflow(left.number, up, &dividend);
    overflows |= __builtin_mul_overflow(lm_number_or(lm_units_at(b, row), 0), down, &divisor);
    overflows |= dividend == INT64_MIN;
    bool negative = (dividend < 0) != (divisor < 0);
    uint64_t top = lm_size_of(dividend), bottom = lm_size_of(divisor) + !divisor;
    uint64_t kept = top / bottom, cut = top % bottom, rest = bottom - cut;
    kept += (cut != 0) & rounds_away(rounding, (cut > rest) - (cut < rest), kept & 1, negative);
    out[row] = lm_number_if((int64_t)(negative ? -kept : kept), (left.size != 0) & (divisor != 0));
  }
  return !overflows;
}

int lm_units_divide(lm_units a, lm_units b, size_t rows, int places, lm_rounding rounding,
                    lm_cell *out) {
  int exponent = places + b.scale - a.scale;
  if (abs(places) > LM_WORD_DIGITS || abs(exponent) > LM_WORD_DIGITS)
    return -1;
  bool fits = rounding == LM_HALF_UP ? divide_units(a, b, rows, exponent, LM_HALF_UP, out)
                                     : divide_units(a, b, rows, exponent, rounding, out);
  if (!fits || places >= 0)
    return fits ? places : -1;
  lm_cell unit = lm_number(lm_powers[-places]);
  return lm_units_multiply((lm_units){out, 1, 0}, (lm_units){&unit, 0, 0}, rows, out);
}

bool lm_scaled_round(lm_scaled *number, int places, lm_rounding rounding) {
  int dropped = number->scale - places;
  if (dropped <= 0 || dropped > LM_WIDE_DIGITS)
    return dropped <= 0;
  bool negative = number->units < 0;
  lm_two_limbs size = lm_wide_size_of(number->units), unit = (lm_two_limbs)lm_wide_power(dropped);
  lm_two_limbs kept = size / unit, cut = size - kept * unit, rest = unit - cut;
  kept += (cut != 0) & rounds_away(rounding, (cut > rest) - (cut < rest), kept & 1, negative);
  *number = (lm_scaled){negative ? -(lm_wide)kept : (lm_wide)kept, places};
  return true;
}

const char *lm_decimal_floor_divide(lm_arena *arena, lm_cell a, lm_cell b, lm_cell *out) {
  return is_zero(b) ? by_zero : apply(arena, big_floor_divide, a, b, out);
}

const char *lm_decimal_modulo(lm_arena *arena, lm_cell a, lm_cell b, lm_cell *out) {
  return is_zero(b) ? by_zero : apply(arena, big_modulo, a, b, out);
}

/* Adds one to the last digit before `end`, and returns where the digits then start. */
static char *carry(char *first, char *end) {
  while (end-- > first) {
    if (*end != '9' && *end != '.') {
      ++*end;
      return first;
    }
    *end = *end == '.' ? '.' : '0';
  }
  *end = '1';
  return end;
}

/* Rounds after the point, which needs no arithmetic. */
static const char *round_spelling(lm_arena *arena, lm_cell decimal, size_t places,
                                  lm_rounding rounding, lm_cell *out) {
  bool negative = decimal.text[0] == '-';
  size_t point = negative + lm_whole_digits(decimal), cut = point + 1 + places;
  char *room = lm_reserve(arena, decimal.size);
  if (!room)
    return lm_out_of_memory;
  if (cut >= decimal.size) {
    lm_commit(arena, lm_copy(room, decimal.text, decimal.size));
    *out = lm_text(room, decimal.size);
    return NULL;
  }
  size_t kept = places ? cut : point;
  int half = 2 * (decimal.text[cut] - '5') + (cut + 1 < decimal.size);
  int last = (uint8_t)decimal.text[kept - 1];
  last += rounds_away(rounding, half, last & 1, negative);
  char *first = room + 1 + negative, *end = lm_copy(room + 1, decimal.text, kept);
  lm_commit(arena, end);
  if (last > '9')
    first = carry(first, end);
  else
    end[-1] = (char)last;
  if (places) {
    while (end[-1] == '0')
      end--;
    end -= end[-1] == '.';
  }
  if (negative && (end - first > 1 || *first != '0'))
    *--first = '-';
  *out = lm_text_until(first, end);
  return NULL;
}

const char *lm_decimal_round(lm_arena *arena, lm_cell decimal, int places, lm_rounding rounding,
                             lm_cell *out) {
  if (decimal.size > LM_MAX_DIGITS && lm_decimal_digits(decimal) > LM_MAX_DIGITS)
    return lm_too_many_digits;
  if (places >= 0)
    return round_spelling(arena, decimal, (size_t)places, rounding, out);
  big number, one;
  big_read(decimal, &number);
  big_read(lm_text("1", 1), &one);
  divide_to(&number, &one, places, rounding);
  return big_spell(arena, &number, out);
}
