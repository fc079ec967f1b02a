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

static const char *add_outsize(lm_sum *sum, lm_arena *arena, lm_scaled number) {
  lm_decimal_room room;
  lm_cell decimal;
  const char *reason = lm_scaled_spell(lm_decimal_arena(&room), number, &decimal);
  return reason ? reason : add_large(sum, arena, decimal);
}

const char *lm_sum_add_scaled(lm_sum *sum, lm_arena *arena, lm_scaled number) {
  if (add_short(&sum->small, number) || lm_scaled_add(&sum->small, number))
    return NULL;
  lm_scaled before = sum->small;
  sum->small = number;
  return add_outsize(sum, arena, before);
}

/* `fine` counts 10 to the power of -FINE. It has room for 10^10 numbers of LM_WORD_DIGITS whole
 * digits. A spelled fraction brings it only what follows its first COARSE places. */
enum { FINE = 48, COARSE = 16, MOST_TOTALLED = 1 << 20 };

/* Adds `size`, which has that scale, from 0 to FINE. It has at most LM_WORD_DIGITS whole digits, or
 * is what 128 bits keep of a total of up to MOST_TOTALLED such. */
LM_ALWAYS_INLINE void add_fine(lm_two_limbs fine[2], lm_two_limbs size, int scale, bool negative) {
  size_t exponent = (size_t)(FINE - scale), first = lm_min(exponent, LM_WORD_DIGITS);
  size_t second = lm_min(exponent - first, LM_WORD_DIGITS);
  size *= (uint64_t)lm_powers[exponent - first - second];
  lm_two_limbs power = (lm_two_limbs)(uint64_t)lm_powers[first] * (uint64_t)lm_powers[second];
  lm_two_limbs lows = (lm_two_limbs)(uint64_t)size * (uint64_t)power;
  lm_two_limbs middle = (size >> 64) * (uint64_t)power + (uint64_t)size * (power >> 64);
  lm_two_limbs low = lows + (middle << 64);
  lm_two_limbs high = (size >> 64) * (power >> 64) + (middle >> 64) + (low < lows);
  /* To subtract is to add to the complement, and take the complement of that. */
  lm_two_limbs flip = (lm_two_limbs)(lm_wide) - (int64_t)negative, total = (fine[0] ^ flip) + low;
  fine[0] = total ^ flip;
  fine[1] = ((fine[1] ^ flip) + high + (total < low)) ^ flip;
}

static inline bool suits_fine(lm_two_limbs size, int scale) {
  return (unsigned)scale <= FINE &&
         (size < (uint64_t)lm_powers[LM_WORD_DIGITS] || scale + LM_WORD_DIGITS > LM_WIDE_DIGITS ||
          size < (lm_two_limbs)lm_wide_power(scale + LM_WORD_DIGITS));
}

/* Adds the first of some figures for as long as they surely suit it, by way of a total for each
 * scale. Returns how many those are. */
static size_t add_by_scale(lm_two_limbs fine[2], const lm_cell *cells, size_t count) {
  lm_wide totals[FINE + 1] = {0};
  int64_t wraps[FINE + 1] = {0}; /* How often each total has lost 2 to the power of 128. */
  const lm_two_limbs limit = (uint64_t)lm_powers[LM_WORD_DIGITS];
  size_t row = 0;
  for (count = lm_min(count, MOST_TOTALLED); row < count; row++) {
    const lm_scaled *own = lm_figures_in(cells[row]);
    size_t scale = (size_t)own->scale;
    bool is_short = (lm_two_limbs)own->units + limit < 2 * limit;
    if ((scale > FINE) | ((scale + LM_WORD_DIGITS <= LM_WIDE_DIGITS) & !is_short))
      break;
    bool wrapped = __builtin_add_overflow(totals[scale], own->units, &totals[scale]);
    wraps[scale] += wrapped * ((int64_t)(own->units >> 127) | 1);
  }
  for (int scale = 0; scale <= FINE; scale++) {
    if (totals[scale])
      add_fine(fine, lm_wide_size_of(totals[scale]), scale, totals[scale] < 0);
    if (wraps[scale])
      fine[1] += (lm_two_limbs)(wraps[scale] * lm_wide_power(FINE - scale));
  }
  return row;
}

const char *lm_sum_add_figures(lm_sum *sum, lm_arena *arena, const lm_cell *cells, size_t count) {
  size_t done = count > FINE ? add_by_scale(sum->fine, cells, count) : 0;
  lm_two_limbs fine[2] = {sum->fine[0], sum->fine[1]};
  const char *reason = NULL;
  for (size_t row = done; row < count && !reason; row++) {
    lm_scaled own = *lm_figures_in(cells[row]);
    lm_two_limbs size = lm_wide_size_of(own.units);
    if (suits_fine(size, own.scale))
      add_fine(fine, size, own.scale, own.units < 0);
    else if ((unsigned)own.scale <= LM_WIDE_DIGITS &&
             size < (lm_two_limbs)lm_wide_power(LM_WIDE_DIGITS))
      reason = lm_sum_add_scaled(sum, arena, own);
    else
      reason = add_outsize(sum, arena, own);
  }
  memcpy(sum->fine, fine, sizeof fine);
  return reason;
}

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
  if (whole > LM_WORD_DIGITS || size.size > whole + 1 + FINE)
    return add_large(sum, arena, decimal);
  bool negative = size.size < decimal.size;
  size_t rest = size.size - cut;
  add_fine(sum->fine, (lm_two_limbs)value_of(0, size.text + cut, rest), COARSE + (int)rest,
           negative);
  lm_wide coarse = value_of(value_of(0, size.text, whole), size.text + whole + 1, COARSE);
  return lm_sum_add_scaled(sum, arena, (lm_scaled){negative ? -coarse : coarse, COARSE});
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

static const char *spell_fine(const lm_sum *sum, lm_arena *arena, lm_cell *out) {
  bool negative = sum->fine[1] >> 127;
  lm_two_limbs low = negative ? -sum->fine[0] : sum->fine[0];
  lm_two_limbs high = negative ? ~sum->fine[1] + !low : sum->fine[1];
  uint64_t limbs[] = {(uint64_t)low, (uint64_t)(low >> 64), (uint64_t)high, (uint64_t)(high >> 64)};
  return lm_decimal_of_limbs(arena, negative, limbs, sizeof limbs / sizeof *limbs, FINE, out);
}

const char *lm_sum_total(const lm_sum *sum, lm_arena *arena, lm_cell *out) {
  bool has_fine = sum->fine[0] | sum->fine[1];
  const char *reason =
      has_fine ? spell_fine(sum, arena, out) : lm_scaled_spell(arena, sum->small, out);
  if (has_fine && sum->small.units && !reason) {
    lm_decimal_room room;
    lm_cell small;
    reason = lm_scaled_spell(lm_decimal_arena(&room), sum->small, &small);
    reason = reason ? reason : lm_decimal_add(arena, small, *out, out);
  }
  return reason || !sum->large ? reason : lm_decimal_add(arena, large_part(sum), *out, out);
}
