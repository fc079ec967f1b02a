#include "value/sum.h"

#include "value/arithmetic.h"
#include "value/text.h"

static lm_cell large_part(const lm_sum *sum) {
  static const char zero[1 + LM_SLACK] = "0";
  return sum->large ? lm_text(sum->large, strlen(sum->large)) : lm_text(zero, 1);
}

static const char *add_large(lm_sum *sum, lm_arena *arena, lm_cell decimal) {
  lm_decimal_room room;
  lm_cell total;
  const char *reason = lm_decimal_add(lm_decimal_arena(&room), large_part(sum), decimal, &total);
  if (reason)
    return reason;
  if (!sum->large && !(sum->large = lm_alloc(arena, 1, LM_MAX_DECIMAL + 1)))
    return lm_out_of_memory;
  *(char *)mempcpy(sum->large, total.text, total.size) = '\0';
  return NULL;
}

/* Most often a short number joins a short sum that has as many places, or a few more. */
static inline bool add_short(lm_scaled *sum, lm_scaled number) {
  unsigned more = (unsigned)(sum->scale - number.scale);
  if (more > LM_WORD_DIGITS || sum->units != (int64_t)sum->units ||
      number.units != (int64_t)number.units)
    return false;
  sum->units += (lm_wide)(int64_t)number.units * lm_powers[more];
  return true;
}

const char *lm_sum_add_scaled(lm_sum *sum, lm_arena *arena, lm_scaled number) {
  if (add_short(&sum->small, number) || lm_scaled_add(&sum->small, number))
    return NULL;
  lm_decimal_room room;
  lm_cell cell;
  const char *reason = lm_scaled_spell(lm_decimal_arena(&room), sum->small, &cell);
  sum->small = number;
  return reason ? reason : add_large(sum, arena, cell);
}

/* A long fraction is cut after COARSE places, and the FINE ones after those are added up apart.
 * That has room for 10^10 of them. */
enum { COARSE = 16, FINE = 28 };

static lm_wide value_of(lm_wide before, const char *digits, size_t count) {
  for (size_t part; count; digits += part, count -= part) {
    part = lm_min(count, 8);
    before = before * lm_powers[part] + lm_digits_value(digits, part);
  }
  return before;
}

static const char *add_long(lm_sum *sum, lm_arena *arena, lm_cell decimal) {
  lm_cell size = lm_decimal_abs(decimal);
  size_t whole = lm_whole_digits(size), cut = whole + 1 + COARSE;
  if (whole > LM_WORD_DIGITS || size.size > cut + FINE)
    return add_large(sum, arena, decimal);
  int sign = size.size < decimal.size ? -1 : 1;
  size_t rest = size.size - cut;
  sum->fine += sign * value_of(0, size.text + cut, rest) * lm_wide_power((int)(FINE - rest));
  lm_wide coarse = value_of(value_of(0, size.text, whole), size.text + whole + 1, COARSE);
  return lm_sum_add_scaled(sum, arena, (lm_scaled){sign * coarse, COARSE});
}

const char *lm_sum_add(lm_sum *sum, lm_arena *arena, lm_type type, lm_cell cell) {
  lm_scaled number = {0};
  if (type == LM_BIGINT)
    number.units = cell.number;
  else if (!lm_scaled_read(cell, &number))
    return add_long(sum, arena, cell);
  return add_short(&sum->small, number) ? NULL : lm_sum_add_scaled(sum, arena, number);
}

void lm_sum_clear(lm_sum *sum) {
  *sum = (lm_sum){.large = sum->large ? memcpy(sum->large, "0", 2) : NULL};
}

const char *lm_sum_total(const lm_sum *sum, lm_arena *arena, lm_cell *out) {
  const char *reason = lm_scaled_spell(arena, sum->small, out);
  if (sum->fine && !reason) {
    lm_decimal_room room;
    lm_cell fine;
    reason = lm_scaled_spell(lm_decimal_arena(&room), (lm_scaled){sum->fine, COARSE + FINE}, &fine);
    reason = reason ? reason : lm_decimal_add(arena, fine, *out, out);
  }
  return reason || !sum->large ? reason : lm_decimal_add(arena, large_part(sum), *out, out);
}
