/* An exact running sum of bigints and decimals. Functions return NULL or a reason (text.h). */
#ifndef LM_SUM_H
#define LM_SUM_H

#include "value/figures.h"

/* All zeros is 0. It must be aligned as lm_alloc aligns, and needs no release. */
typedef struct {
  lm_scaled small;
  lm_two_limbs fine[2]; /* Long fractions, such as quotients: one signed number, low half first. */
  char *large;          /* What outgrew `small`, as a decimal with a NUL after it; or NULL. */
} lm_sum;

/* Adds a cell of LM_BIGINT or LM_NUMERIC that is not null. A sum that outgrows 128 bits takes room
 * from `arena` once, so the arena must last as long as the sum. */
const char *lm_sum_add(lm_sum *sum, lm_arena *arena, lm_type type, lm_cell cell);

/* The same for a number with a scale, and with digits, of at most LM_WIDE_DIGITS. */
const char *lm_sum_add_scaled(lm_sum *sum, lm_arena *arena, lm_scaled number);

/* The same for the cells of a column of LM_FIGURES, which may be null. */
const char *lm_sum_add_figures(lm_sum *sum, lm_arena *arena, const lm_cell *cells, size_t count);

/* Makes it 0 again. It keeps the room that it has taken. */
void lm_sum_clear(lm_sum *sum);

/* The sum so far, as a decimal in `arena`. */
const char *lm_sum_total(const lm_sum *sum, lm_arena *arena, lm_cell *out);

#endif
