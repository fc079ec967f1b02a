/* The signs under which a row is filed. Rows that are one thing very likely share one, and few
 * other rows do: a rare word; commoner words together, as many as make them rare; for a row of
 * few words, the whole row with any one letter left out; and for a row of many common values,
 * handfuls of those. */
#ifndef LM_SIGNS_H
#define LM_SIGNS_H

#include "resolve/profile.h"

/* A sign that more rows than LM_CROWD have is of no use. */
enum { LM_MAX_SIGNS = 80, LM_CROWD = 64 };

/* Writes a row's signs, as hashes, and returns their count. `rows` is that of both sources. */
size_t lm_signs_of(const lm_profile *profile, uint32_t row, size_t rows, uint32_t *signs);

#endif
