/* A column of short decimals as whole numbers of one unit, for loops that compute on all of it. */
#ifndef LM_UNITS_H
#define LM_UNITS_H

#include "value/scaled.h"

typedef struct {
  const lm_cell *cells; /* As a bigint's. */
  size_t stride;        /* 1, or 0 if the first stands for all. */
  int scale;            /* The unit is 10 to the power of minus this, at most LM_WORD_DIGITS. */
} lm_units;

/* Decimals that come from a chunk or from arithmetic stay unspelled until someone reads their text
 * (batch.h). Their cells are then a bigint's, and count the unit that their column's type names. */
#define LM_UNSPELLED(scale) ((lm_type)(LM_BIGINT + LM_TYPE_COUNT * (1 + (scale))))

static inline bool lm_is_unspelled(lm_type type) {
  return type > LM_TYPE_COUNT;
}

static inline lm_type lm_spelled_type(lm_type type) {
  return type >= LM_FIGURES ? LM_NUMERIC : type;
}

/* Of an unspelled type, or of LM_BIGINT. */
static inline int lm_scale_of(lm_type type) {
  return (int)(type / LM_TYPE_COUNT) - lm_is_unspelled(type);
}

/* Reads decimals, spelled or not, or bigints. False for figures, when some is too long, or without
 * memory. */
bool lm_units_read(lm_arena *arena, lm_type type, const lm_cell *decimals, size_t rows,
                   lm_units *out);

static inline lm_cell lm_units_at(lm_units units, size_t row) {
  return units.cells[row * units.stride];
}

/* A decimal as an unspelled cell, or null if no count of that unit is equal to it. */
lm_cell lm_units_cell(lm_cell decimal, int scale);

/* Each fills `out`, with null where either operand is, and returns its scale; or -1 when some
 * result does not fit. */
typedef int lm_units_operator(lm_units a, lm_units b, size_t rows, lm_cell *out);
lm_units_operator lm_units_add, lm_units_subtract, lm_units_multiply;

/* It is only for a constant such as 1000 or 0.25, of which some power of ten is a multiple. */
lm_units_operator lm_units_divide_exactly;

/* As SQL's: it has the sign of `a`, and is null where `b` is zero. */
lm_units_operator lm_units_remainder;

/* Spells cells that count the unit of `scale`, in place or not. False without memory. */
bool lm_units_spell(lm_arena *arena, const lm_cell *from, int scale, size_t rows, lm_cell *to);

#endif
