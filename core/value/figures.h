/* A column of decimals in binary, each of up to 38 digits and with a scale of its own. Quotients,
 * long products and the results of floats come so, since they seldom have one unit (units.h).
 * Its type is LM_FIGURES, and a cell points at an lm_scaled whose spelling has at most
 * LM_MAX_DIGITS. */
#ifndef LM_FIGURES_H
#define LM_FIGURES_H

#include "value/units.h"

static inline lm_cell lm_figures_cell(const lm_scaled *number, bool present) {
  return (lm_cell){.number = lm_number_if((intptr_t)number, present).number,
                   .size = sizeof *number * present};
}

/* Null is read as 0. */
static inline const lm_scaled *lm_figures_in(lm_cell cell) {
  static const lm_scaled zero;
  const void *choices[] = {&zero, cell.text};
  return choices[cell.size != 0];
}

/* Two rough values order as their numbers do, if they are further apart than this share of one. */
#define LM_ROUGHNESS 1e-12

/* A number's rough value, or NaN if it has a rare scale. */
double lm_figures_roughly(const lm_scaled *number);

/* The same for a spelled decimal. */
double lm_decimal_roughly(lm_cell decimal);

/* Copies figures, but with null for most of those that are not the largest, or the least. */
void lm_figures_contenders(const lm_cell *from, size_t rows, bool largest, lm_cell *out);

/* Reads decimals in any form. NULL when some is too long, or without memory. */
const lm_cell *lm_figures_read(lm_arena *arena, lm_type type, const lm_cell *decimals, size_t rows);

/* Fills `out` with cells that hold `from` as units, and returns their scale; or -1. */
int lm_figures_as_units(const lm_cell *from, size_t rows, lm_cell *out);

/* False without memory. */
bool lm_figures_spell(lm_arena *arena, const lm_cell *from, size_t rows, lm_cell *out);

/* What lm_decimal_divide gives for numbers of at most LM_WORD_DIGITS. `b` is not 0. */
lm_scaled lm_figures_quotient(lm_scaled a, lm_scaled b);

/* Fills `out` with such quotients, and null where either operand is or `b` is 0. False when some
 * operand is too long, or without memory. */
bool lm_figures_divide(lm_arena *arena, lm_units a, lm_units b, size_t rows, lm_cell *out);

/* Each leaves its result in `a`. False when that might not fit. */
typedef bool lm_figures_operator(lm_scaled *a, lm_scaled b);
lm_figures_operator lm_figures_add, lm_figures_subtract, lm_figures_multiply;

#endif
