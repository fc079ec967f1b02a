/* A decimal is its canonical spelling: a plain number with no trailing zeros and no "-0".
 * Equal values are equal bytes, and printing is a copy. */
#ifndef LM_DECIMAL_H
#define LM_DECIMAL_H

#include "base/arena.h"
#include "value/cell.h"

/* The most digits a decimal may have, and so the most bytes. */
enum { LM_MAX_DIGITS = 1000, LM_MAX_DECIMAL = LM_MAX_DIGITS + 2 };

/* The reason given for a number with more. */
extern const char lm_too_many_digits[];

/* Room on the stack for one decimal. */
typedef struct {
  lm_arena arena;
  char bytes[LM_MAX_DECIMAL + 1 + LM_SLACK];
} lm_decimal_room;

/* Empties the room, and gives it as an arena that needs no release after one decimal. */
static inline lm_arena *lm_decimal_arena(lm_decimal_room *room) {
  room->arena = (lm_arena){.next = room->bytes, .end = room->bytes + LM_MAX_DECIMAL + 1};
  return &room->arena;
}

/* Spells `digits` divided by 10 to the power of `scale`, in `arena`. The digits need no slack.
 * Returns NULL or a reason (text.h). */
const char *lm_decimal_spell(lm_arena *arena, bool negative, lm_cell digits, int64_t scale,
                             lm_cell *out);

/* If `text` is a plain number, -?(0|[1-9][0-9]*)(\.[0-9]+)?, returns the part of it that is its
 * canonical spelling. Otherwise returns null. */
lm_cell lm_plain_number(lm_cell text);

/* How many digits stand before the point. */
static inline size_t lm_whole_digits(lm_cell decimal) {
  size_t at = 0;
  uint32_t points;
  while (!(points = lm_vector_bits(lm_load_vector(decimal.text + at) == '.')) &&
         at + 16 < decimal.size)
    at += 16;
  return lm_min(decimal.size, at + (size_t)__builtin_ctz(points | 1U << 16)) -
         (decimal.text[0] == '-');
}

/* How many digits there are in all. */
static inline size_t lm_decimal_digits(lm_cell decimal) {
  return decimal.size - (decimal.text[0] == '-') - !!memchr(decimal.text, '.', decimal.size);
}

int lm_decimal_compare(lm_cell a, lm_cell b);

/* False when the decimal has a fraction or does not fit. */
bool lm_decimal_to_bigint(lm_cell decimal, int64_t *out);

#endif
