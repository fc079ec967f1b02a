#include "sql/rounding.h"

#include "base/wide.h"
#include "read/floats.h"

#include <math.h>
#include <stdlib.h>

enum { DIGITS = 15 };

typedef double floats __attribute__((vector_size(LM_FLOAT_LANES * sizeof(double))));
typedef int64_t words __attribute__((vector_size(sizeof(floats))));

/* Between these, a float times an exact power of ten has DIGITS whole digits, or needs no power. */
#define LEAST 1e-7
#define ALL_WHOLE 0x1p52

/* The first half of a float's bits. The product of two such halves is exact. */
#define HIGH_HALF(x) ((x) * (0x1p27 + 1) - ((x) * (0x1p27 + 1) - (x)))

/* For a float so large or so small that it is printed with an exponent, if it is finite. */
static bool figures_by_spelling(double value, lm_scaled *out) {
  char spelled[LM_FLOAT_PRINT + 1];
  *lm_print_float(spelled, fabs(value), DIGITS) = '\0';
  const char *exponent = strchr(spelled, 'e'), *point = strchr(spelled, '.');
  if (!exponent)
    return false;
  *out = (lm_scaled){.scale = (int)-strtol(exponent + 1, NULL, 10)};
  out->scale += point ? (int)(exponent - point - 1) : 0;
  for (const char *at = spelled; at < exponent; at++)
    out->units = at == point ? out->units : out->units * 10 + (*at - '0');
  out->units *= value < 0 ? -1 : 1;
  return true;
}

static bool round_rare(double value, lm_scaled *out) {
  bool is_whole = fabs(value) >= ALL_WHOLE && fabs(value) < 1e18;
  *out = (lm_scaled){is_whole ? (int64_t)value : 0, 0};
  return is_whole || figures_by_spelling(value, out);
}

enum { BLOCK = 16 * LM_FLOAT_LANES };

/* Some floats, rounded. Those that are not between LEAST and ALL_WHOLE give 0. */
typedef struct {
  int64_t units[BLOCK], scales[BLOCK];
  words rare; /* Some lane is set if any of those is neither 0 nor NaN. */
} block;

LM_ALWAYS_INLINE void round_lanes(const double *values, size_t at, block *out) {
  static const double squares[] = {1e1, 1e2, 1e4, 1e8, 1e16};
  floats value, zero = {0}, ten = zero + 1;
  memcpy(&value, values + at, sizeof value);
  floats size = (floats)((words)value & INT64_MAX);
  words scales = {0}, is_usual = (size >= LEAST) & (size < ALL_WHOLE), sign = value < 0;
#pragma GCC unroll 5
  for (int bit = 4; bit >= 0; bit--) {
    floats more = ten * squares[bit];
    words fits = size * more < 1e15;
    ten = (floats)(((words)more & fits) | ((words)ten & ~fits));
    scales += fits & 1 << bit;
  }
  /* What the product lost decides only if it was rounded to a half. */
  floats product = size * ten, a = HIGH_HALF(size), b = HIGH_HALF(ten);
  floats lost = a * b - product + a * (ten - b) + (size - a) * b + (size - a) * (ten - b);
  floats nearest = product + ALL_WHOLE, excess = nearest - ALL_WHOLE - product;
  words units = (words)nearest - (words)(zero + ALL_WHOLE);
  units += ((excess == 0.5) & (lost < 0)) - ((excess == -0.5) & (lost >= 0));
  units = ((units & is_usual) ^ sign) - sign;
  scales &= is_usual;
  memcpy(out->units + at, &units, sizeof units);
  memcpy(out->scales + at, &scales, sizeof scales);
  out->rare |= ~is_usual & (size > 0);
}

LM_ALWAYS_INLINE bool round_block(const double *values, size_t count, lm_scaled *results,
                                  lm_cell *cells) {
  block rounded;
  rounded.rare = (words){0};
  for (size_t at = 0; at < count; at += LM_FLOAT_LANES)
    round_lanes(values, at, &rounded);
  for (size_t at = 0; at < count; at++) {
    results[at].units = rounded.units[at];
    results[at].scale = (int)rounded.scales[at];
    cells[at] = lm_figures_cell(&results[at], !isnan(values[at]));
  }
  bool has_rare = false;
  for (size_t lane = 0; lane < LM_FLOAT_LANES; lane++)
    has_rare |= rounded.rare[lane] != 0;
  for (size_t at = 0; has_rare && at < count; at++)
    if (!results[at].units && fabs(values[at]) > 0 && !round_rare(values[at], &results[at]))
      return false;
  return true;
}

typedef bool rounder(const double *values, size_t count, lm_scaled *results, lm_cell *cells);

static bool round_anywhere(const double *values, size_t count, lm_scaled *results, lm_cell *cells) {
  return round_block(values, count, results, cells);
}

#ifdef __x86_64__
LM_AVX2 static bool round_avx2(const double *values, size_t count, lm_scaled *results,
                               lm_cell *cells) {
  return round_block(values, count, results, cells);
}
#endif

bool lm_round_floats(const double *values, size_t count, lm_scaled *results, lm_cell *cells) {
  rounder *round_some = round_anywhere;
#ifdef __x86_64__
  round_some = count > 1 && lm_has_avx2() ? round_avx2 : round_some;
#endif
  for (size_t at = 0; at < count; at += BLOCK)
    if (!round_some(values + at, lm_min(BLOCK, count - at), results + at, cells + at))
      return false;
  return true;
}
