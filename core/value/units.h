/* A column of short decimals as whole numbers of one unit, for loops that compute on all of it. */
#ifndef LM_UNITS_H
#define LM_UNITS_H

#include "value/scaled.h"

typedef struct {
  int64_t *counts; /* One for each row; 0 for null. */
  int scale;       /* The unit is 10 to the power of minus this, at most LM_WORD_DIGITS. */
} lm_units;

/* The type of a column of decimals on their way from arithmetic to more of it, or to a sum. A
 * cell's number is its count, and its size is one more than the column's scale. Nothing else can
 * read one. */
#define LM_UNSPELLED LM_TYPE_COUNT

/* Reads LM_NUMERIC or LM_UNSPELLED. False when some decimal is too long, or without memory. */
bool lm_units_read(lm_arena *arena, lm_type type, const lm_cell *decimals, size_t rows,
                   lm_units *out);

/* Each makes `a` the result. False, with both spoilt, when some result does not fit. */
typedef bool lm_units_operator(lm_units *a, lm_units *b, size_t rows);
lm_units_operator lm_units_add, lm_units_subtract, lm_units_multiply;

/* Makes LM_NUMERIC of LM_UNSPELLED, in place or not. Returns NULL or a reason (text.h). */
const char *lm_units_spell(lm_arena *arena, const lm_cell *from, size_t rows, lm_cell *to);

#endif
