#include "key/scale.h"

#include "value/decimal.h"

#include <stdlib.h>

/* Twice a number of this many digits fits a position. */
enum { SHORT_DIGITS = 18 };

static int compare_bounds(const void *a, const void *b, void *scale) {
  return lm_compare(((const lm_scale *)scale)->type, *(const lm_cell *)a, *(const lm_cell *)b);
}

static bool fit_decimals(lm_scale *scale, const lm_cell *bounds, size_t count) {
  size_t whole = 0;
  for (size_t i = 0; i < count; i++) {
    if (!bounds[i].size)
      continue;
    size_t own = lm_whole_digits(bounds[i]);
    whole = lm_max(whole, own);
    scale->places = lm_max(scale->places, lm_decimal_digits(bounds[i]) - own);
  }
  return whole + scale->places <= SHORT_DIGITS;
}

bool lm_scale_fit(lm_scale *scale, lm_arena *arena, lm_type type, const lm_cell *bounds,
                  size_t count) {
  *scale = (lm_scale){.type = type};
  if (lm_is_fixed(type) || (type == LM_NUMERIC && fit_decimals(scale, bounds, count)))
    return true;
  if (!(scale->sorted = lm_alloc(arena, count, sizeof *scale->sorted)))
    return false;
  for (size_t i = 0; i < count; i++)
    if (bounds[i].size)
      scale->sorted[scale->count++] = bounds[i];
  qsort_r(scale->sorted, scale->count, sizeof *scale->sorted, compare_bounds, scale);
  return true;
}

/* Even for a number that the places hold exactly, and odd for one between two such. */
static int64_t shifted(lm_cell decimal, size_t places) {
  size_t sign = decimal.text[0] == '-', whole = lm_whole_digits(decimal);
  if (whole + places > SHORT_DIGITS)
    return sign ? INT64_MIN : INT64_MAX;
  int64_t digits = 0;
  size_t at = sign;
  for (; at < sign + whole; at++)
    digits = digits * 10 + (decimal.text[at] - '0');
  for (at++; places--; at++)
    digits = digits * 10 + (at < decimal.size ? decimal.text[at] - '0' : 0);
  int64_t position = 2 * digits + (at < decimal.size);
  return sign ? -position : position;
}

/* Odd for one of the bounds, and even for a value between two. */
static int64_t ranked(const lm_scale *scale, lm_cell cell) {
  size_t below = 0;
  for (size_t end = scale->count; below < end;) {
    size_t middle = below + (end - below) / 2;
    if (lm_compare(scale->type, scale->sorted[middle], cell) < 0)
      below = middle + 1;
    else
      end = middle;
  }
  return 2 * (int64_t)below + (below < scale->count && lm_same_text(scale->sorted[below], cell));
}

int64_t lm_scale_position(const lm_scale *scale, lm_cell cell) {
  if (lm_is_fixed(scale->type))
    return cell.number;
  return scale->sorted ? ranked(scale, cell) : shifted(cell, scale->places);
}
