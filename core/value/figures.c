#include "value/figures.h"

#include "value/arithmetic.h"

#include <math.h>
#include <stdlib.h>

static lm_scaled without_last_zeros(lm_scaled number) {
  for (; number.units && number.units % 10 == 0; number.scale--)
    number.units /= 10;
  return number;
}

static inline double roughly(const lm_scaled *number) {
  static const double ones[] = {1, 1e-1, 1e-2, 1e-3, 1e-4, 1e-5, 1e-6, 1e-7};
  static const double eights[] = {1, 1e-8, 1e-16, 1e-24, 1e-32, 1e-40, 1e-48, 1e-56, NAN};
  lm_two_limbs size = lm_wide_size_of(number->units);
  size_t scale = lm_min((size_t)number->scale, 64);
  /* In three parts, since only signed words are converted with no branch. */
  double high = (double)(int64_t)(size >> 64) * 0x1p32 + (double)(uint32_t)(size >> 32);
  double rough = (high * 0x1p32 + (double)(uint32_t)size) * ones[scale % 8] * eights[scale / 8];
  return copysign(rough, (double)(int64_t)(number->units >> 64));
}

double lm_figures_roughly(const lm_scaled *number) {
  return roughly(number);
}

double lm_decimal_roughly(lm_cell decimal) {
  lm_cell size = lm_decimal_abs(decimal);
  double units = 0, one = 1;
  bool is_past_point = false;
  for (const char *at = size.text; at < size.text + size.size; at++) {
    one *= is_past_point ? 10 : 1;
    is_past_point |= *at == '.';
    units = *at == '.' ? units : units * 10 + (*at - '0');
  }
  return size.size > 100 ? NAN : units / (size.size < decimal.size ? -one : one);
}

void lm_figures_contenders(const lm_cell *from, size_t rows, bool largest, lm_cell *out) {
  double sign = largest ? 1 : -1, bar = -INFINITY;
  for (size_t row = 0; row < rows; row++) {
    double own = sign * roughly(lm_figures_in(from[row]));
    out[row] = LM_NULL;
    if ((own < bar) | !from[row].size)
      continue;
    out[row] = from[row];
    bar = fmax(bar, own - fabs(own) * LM_ROUGHNESS);
  }
}

const lm_cell *lm_figures_read(lm_arena *arena, lm_type type, const lm_cell *decimals,
                               size_t rows) {
  if (type == LM_FIGURES && !lm_is_constant(decimals, rows))
    return decimals;
  lm_scaled *numbers = lm_alloc(arena, rows, sizeof *numbers);
  lm_cell *cells = lm_alloc(arena, rows, sizeof *cells);
  lm_units units = {decimals, 0, 0};
  if (!numbers || !cells ||
      (type != LM_FIGURES && !lm_units_read(arena, type, decimals, rows, &units)))
    return NULL;
  if (!units.stride) {
    /* With fewer digits, a constant leaves more room for the other factor. */
    *numbers =
        without_last_zeros(type == LM_FIGURES ? *lm_figures_in(*decimals)
                                              : (lm_scaled){units.cells->number, units.scale});
    lm_fill(cells, rows, lm_figures_cell(numbers, decimals->size != 0));
    return cells;
  }
  for (size_t row = 0; row < rows; row++) {
    numbers[row] = (lm_scaled){units.cells[row].number, units.scale};
    cells[row] = lm_figures_cell(&numbers[row], units.cells[row].size != 0);
  }
  return cells;
}

int lm_figures_as_units(const lm_cell *from, size_t rows, lm_cell *out) {
  int scale = 0, least = 0;
  for (size_t row = 0; row < rows; row++) {
    const lm_scaled *own = lm_figures_in(from[row]);
    if (own->units != (int64_t)own->units)
      return -1;
    scale = own->scale > scale ? own->scale : scale;
    least = own->scale < least ? own->scale : least;
  }
  if (scale - least > LM_WORD_DIGITS)
    return -1;
  bool overflows = false;
  for (size_t row = 0; row < rows; row++) {
    const lm_scaled *own = lm_figures_in(from[row]);
    int64_t count;
    overflows |= __builtin_mul_overflow((int64_t)own->units, lm_powers[scale - own->scale], &count);
    out[row] = lm_number_if(count, from[row].size != 0);
  }
  return overflows ? -1 : scale;
}

bool lm_figures_spell(lm_arena *arena, const lm_cell *from, size_t rows, lm_cell *out) {
  for (size_t row = 0; row < rows; row++) {
    out[row] = LM_NULL;
    if (row && from[row].text == from[row - 1].text)
      out[row] = out[row - 1];
    else if (from[row].size && lm_scaled_spell(arena, *lm_figures_in(from[row]), &out[row]))
      return false;
  }
  return true;
}

/* A size that is not 0, shifted to have all of LM_WORD_DIGITS. Its scale follows. */
static inline uint64_t shift_left(uint64_t size, int *scale) {
  int digits = (64 - __builtin_clzll(size | 1)) * 1233 >> 12; /* Or one more. */
  int more = LM_WORD_DIGITS - digits - (size >= (uint64_t)lm_powers[digits]);
  *scale += more;
  return size * (uint64_t)lm_powers[more];
}

LM_ALWAYS_INLINE lm_scaled quotient(int64_t a, int a_scale, int64_t b, int b_scale) {
  uint64_t rest = shift_left(lm_size_of(a), &a_scale),
           divisor = shift_left(lm_size_of(b), &b_scale);
  bool is_larger = rest >= divisor;
  divisor *= 1 + 9U * is_larger;
  uint64_t high = lm_divide_limbs((lm_two_limbs)rest * LM_LIMB_POWER, divisor, &rest);
  uint64_t low = lm_divide_limbs((lm_two_limbs)rest * LM_LIMB_POWER, divisor, &rest);
  low += rest + (low & 1) > divisor - rest; /* Half to even. */
  lm_wide size = (lm_wide)((lm_two_limbs)high * LM_LIMB_POWER + low), sign = (a ^ b) >> 63;
  int scale = 2 * LM_LIMB_DIGITS + a_scale - b_scale - is_larger;
  return (lm_scaled){(size ^ sign) - sign, a ? scale : 0};
}

lm_scaled lm_figures_quotient(lm_scaled a, lm_scaled b) {
  return quotient((int64_t)a.units, a.scale, (int64_t)b.units, b.scale);
}

bool lm_figures_divide(lm_arena *arena, lm_units a, lm_units b, size_t rows, lm_cell *out) {
  lm_scaled *quotients = lm_alloc(arena, rows, sizeof *quotients);
  for (size_t row = 0; quotients && row < rows; row++) {
    lm_cell left = lm_units_at(a, row);
    int64_t dividend = lm_number_or(left, 0), divisor = lm_number_or(lm_units_at(b, row), 0);
    if (lm_max(lm_size_of(dividend), lm_size_of(divisor)) >= (uint64_t)lm_powers[LM_WORD_DIGITS])
      return false;
    quotients[row] = quotient(dividend, a.scale, divisor + !divisor, b.scale);
    out[row] = lm_figures_cell(&quotients[row], (left.size != 0) & (divisor != 0));
  }
  return quotients != NULL;
}

bool lm_figures_add(lm_scaled *a, lm_scaled b) {
  return abs(a->scale - b.scale) <= LM_WIDE_DIGITS && lm_scaled_add(a, b);
}

bool lm_figures_subtract(lm_scaled *a, lm_scaled b) {
  return lm_figures_add(a, (lm_scaled){-b.units, b.scale});
}

bool lm_figures_multiply(lm_scaled *a, lm_scaled b) {
  const lm_wide limit = (lm_wide)LM_LIMB_POWER * LM_LIMB_POWER;
  a->scale += b.scale;
  return !__builtin_mul_overflow(a->units, b.units, &a->units) && a->units < limit &&
         a->units > -limit && abs(a->scale) < LM_MAX_DIGITS / 2;
}
