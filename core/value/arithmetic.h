/* Exact arithmetic on decimals (decimal.h) that are not null. Each function puts its result in
 * `arena`, and returns NULL or a reason (text.h). */
#ifndef LM_ARITHMETIC_H
#define LM_ARITHMETIC_H

#include "value/units.h"

/* A quotient that does not end has this many significant digits, or as many as an operand. */
enum { LM_QUOTIENT_DIGITS = 38 };

/* Up is away from zero, and down towards it. */
typedef enum { LM_HALF_UP, LM_HALF_EVEN, LM_UP, LM_DOWN, LM_CEILING, LM_FLOOR } lm_rounding;

typedef const char *lm_decimal_operator(lm_arena *arena, lm_cell a, lm_cell b, lm_cell *out);

lm_decimal_operator lm_decimal_add, lm_decimal_subtract, lm_decimal_multiply;

/* Rounds half to even, and never before the point. */
lm_decimal_operator lm_decimal_divide;

/* As Lua's // and %: the quotient rounds to the floor, and the remainder has the sign of `b`. */
lm_decimal_operator lm_decimal_floor_divide, lm_decimal_modulo;

/* `places` is at most LM_MAX_DIGITS either way; -2 rounds to hundreds. */
const char *lm_decimal_round(lm_arena *arena, lm_cell decimal, int places, lm_rounding rounding,
                             lm_cell *out);

/* The same in place. False when it would drop more than LM_WIDE_DIGITS. */
bool lm_scaled_round(lm_scaled *number, int places, lm_rounding rounding);

/* As an lm_units_operator: what lm_decimal_round makes of lm_decimal_divide, at a scale of
 * `places`. A row that is divided by zero gets null. */
int lm_units_divide(lm_units a, lm_units b, size_t rows, int places, lm_rounding rounding,
                    lm_cell *out);

/* Spells a few words, the lowest first, divided by 10 to the power of `scale`. */
const char *lm_decimal_of_limbs(lm_arena *arena, bool negative, const uint64_t *limbs, size_t count,
                                int scale, lm_cell *out);

static inline lm_cell lm_decimal_abs(lm_cell decimal) {
  return lm_text_until(decimal.text + (decimal.text[0] == '-'), decimal.text + decimal.size);
}

#endif
