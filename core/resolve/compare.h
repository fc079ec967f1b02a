/* How far two rows agree in each column, and how unlikely that much agreement is by chance. */
#ifndef LM_COMPARE_H
#define LM_COMPARE_H

#include "resolve/profile.h"

typedef enum {
  LM_ABSENT, /* A row has no value. */
  LM_APART,
  LM_TRACE, /* From here to LM_MOST: by the share of the words that both have, weighed by rarity. */
  LM_SOME,
  LM_HALF,
  LM_MOST,
  LM_MISDIAL, /* But for a wrong digit. */
  LM_WITHIN,  /* One has all the words of the other, or they are abbreviated. */
  LM_MOVED,   /* In another column. */
  LM_CLOSE,   /* But for typing errors or the order of the words. */
  LM_EQUAL,
  LM_LEVELS,
} lm_level;

typedef struct {
  uint8_t level;
  uint8_t half_bits;
} lm_agreement;

/* Fills one agreement for each column. */
void lm_compare_rows(const lm_profile *profile, uint32_t a, uint32_t b, lm_agreement *out);

/* The evidence of all columns, as if they were independent and every agreement certain. */
static inline double lm_bits_of(const lm_agreement *agreements, size_t width) {
  unsigned half_bits = 0;
  for (size_t column = 0; column < width; column++)
    half_bits += agreements[column].half_bits;
  return half_bits / 2.0;
}

/* The lowest level among the columns that both rows have. */
static inline lm_level lm_worst_of(const lm_agreement *agreements, size_t width) {
  lm_level worst = LM_EQUAL;
  for (size_t column = 0; column < width; column++)
    if (agreements[column].level != LM_ABSENT && agreements[column].level < worst)
      worst = agreements[column].level;
  return worst;
}

#endif
