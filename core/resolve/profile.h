/* The values of two sources taken apart into words, and how rare each is. Rarity is counted in
 * bits: a word of n bits is met by chance in one row out of 2^n. */
#ifndef LM_PROFILE_H
#define LM_PROFILE_H

#include "resolve/roster.h"

/* Words past these limits count only in whether two values are equal. */
enum { LM_MAX_WORDS = 48, LM_MAX_WORDS_SIZE = 1000 };

typedef struct {
  uint32_t number; /* The same for one spelling in any column. */
  uint32_t uses;   /* By both sources, in any column. */
  float bits;
  uint16_t start, size; /* In its value's text. */
} lm_word;

typedef struct {
  const char *text; /* The words with nothing between them. */
  size_t count;
  lm_word whole; /* All of the text as one word. */
  lm_word words[];
} lm_wording;

typedef struct {
  const lm_rule *rule;
  lm_wording **wordings[LM_MAX_SIMILAR]; /* By column and value. NULL for null. */
} lm_profile;

static inline const uint32_t *lm_values_of(const lm_profile *profile, uint32_t row) {
  return profile->rule->values + row * profile->rule->width;
}

/* The evidence of several words. They seldom come independently, so only the rarest counts fully.
 */
static inline float lm_joint_bits(float rarest, float sum) {
  return rarest + 0.75F * (sum - rarest);
}

/* What a comparison reads lies three steps from a row. A loop over rows asks for each step in turn,
 * some rows ahead. */
LM_FETCHES void lm_profile_fetch(const lm_profile *profile, uint32_t row, unsigned step) {
  const uint32_t *values = lm_values_of(profile, row);
  if (step == 0)
    __builtin_prefetch(values);
  for (size_t column = 0; step && column < profile->rule->width; column++) {
    lm_wording *const *place = &profile->wordings[column][values[column]];
    if (step == 1) {
      __builtin_prefetch(place);
    } else if (*place) {
      __builtin_prefetch(*place);
      __builtin_prefetch((*place)->words + 2);
    }
  }
}

LM_MUST_CHECK lm_status lm_profile_build(lm_profile *profile, const lm_rule *rule,
                                         const lm_party *const sides[2], lm_arena *arena,
                                         lm_error *err);

#endif
