/* A column of short decimals as whole numbers of one unit, for loops that compute on all of it. */
#ifndef LM_UNITS_H
#define LM_UNITS_H

#include "value/scaled.h"

typedef struct {
  int64_t *counts; /* One for each row; 0 for null. */
  int scale;       /* The unit is 10 to the power of minus this, at most LM_WORD_DIGITS. */
} lm_units;

/* A decimal on its way from arithmetic to more of it, or to a sum, need not be spelled. It then has
 * the type LM_BIGINT, and its size exceeds a bigint's by the scale, which is one for the column. */
static inline lm_cell lm_unspelled(int64_t count, int scale, bool present) {
  return (lm_cell){.number = count, .size = (sizeof count + (size_t)scale) & -(size_t)present};
}

/* Reads decimals, spelled or not. False when some decimal is too long, or without memory. */
bool lm_units_read(lm_arena *arena, lm_type type, const lm_cell *decimals, size_t rows,
                   lm_units *out);

/* Each makes `a` the result. False, with both spoilt, when some result does not fit. */
typedef bool lm_units_operator(lm_units *a, lm_units *b, size_t rows);
lm_units_operator lm_units_add, lm_units_subtract, lm_units_multiply;

/* Spells unspelled decimals, in place or not. Returns NULL or a reason (text.h). */
const char *lm_units_spell(lm_arena *arena, const lm_cell *from, size_t rows, lm_cell *to);

#endif
