/* Text without the differences that someone has chosen to overlook. */
#ifndef LM_LOOSEN_H
#define LM_LOOSEN_H

#include "value/letters.h"

/* Bits, in the order of lm_looseness_names. */
typedef unsigned lm_looseness;
enum { LM_ANY_CASE = 1, LM_ANY_ACCENTS = 2, LM_ANY_SPACES = 4, LM_ANY_ZEROS = 8 };

/* Their names in Lua, ending in NULL. */
extern const char *const lm_looseness_names[];

/* Drops the zeros that lead a code or a number, but for one that stands alone or before a point. */
lm_rewrite lm_strip_zeros;

/* The form in which texts that differ only in these ways are equal. It is null when nothing but
 * spaces was there. Returns NULL or lm_out_of_memory. */
const char *lm_loosen(lm_arena *arena, lm_looseness ways, lm_cell text, lm_cell *out);

#endif
