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

const char *lm_sum_add(lm_sum *sum, lm_arena *arena, lm_type type, lm_cell cell) {
  lm_scaled number = {0};
  if (type == LM_BIGINT)
    number.units = cell.number;
  else if (!lm_scaled_read(cell, &number))
    return add_large(sum, arena, cell);
  return add_short(&sum->small, number) ? NULL : lm_sum_add_scaled(sum, arena, number);
}

const char *lm_sum_total(const lm_sum *sum, lm_arena *arena, lm_cell *out) {
  const char *reason = lm_scaled_spell(arena, sum->small, out);
  return reason || !sum->large ? reason : lm_decimal_add(arena, large_part(sum), *out, out);
}
