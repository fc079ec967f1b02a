/* Decimals of few digits as 128-bit integers: the fast path of arithmetic and sums. */
#ifndef LM_SCALED_H
#define LM_SCALED_H

#include "value/decimal.h"
#include "value/digits.h"

__extension__ typedef __int128 lm_wide;
__extension__ typedef unsigned __int128 lm_two_limbs;

/* Two numbers of this many digits can be added without overflow. */
enum { LM_WIDE_DIGITS = 37, LM_WORD_DIGITS = 18 };

/* The largest power of ten that a word holds without a sign. */
enum { LM_LIMB_DIGITS = 19 };
#define LM_LIMB_POWER UINT64_C(10000000000000000000)

extern const int64_t lm_powers[LM_WORD_DIGITS + 1];

/* `units` divided by 10 to the power of `scale`. */
typedef struct {
  lm_wide units;
  int scale;
} lm_scaled;

static inline uint64_t lm_size_of(int64_t number) {
  return number < 0 ? -(uint64_t)number : (uint64_t)number;
}

static inline lm_two_limbs lm_wide_size_of(lm_wide number) {
  return (lm_two_limbs)(number ^ number >> 127) - (lm_two_limbs)(number >> 127);
}

/* The quotient must fit a word. A compiler cannot know that, and so would call a function. */
static inline uint64_t lm_divide_limbs(lm_two_limbs dividend, uint64_t divisor, uint64_t *rest) {
  uint64_t quotient;
#ifdef __x86_64__
  __asm__("divq %4"
          : "=a"(quotient), "=d"(*rest)
          : "0"((uint64_t)dividend), "1"((uint64_t)(dividend >> 64)), "r"(divisor)
          : "cc");
#else
  quotient = (uint64_t)(dividend / divisor);
  *rest = (uint64_t)dividend - quotient * divisor;
#endif
  return quotient;
}

/* 10 to a power of at most LM_WIDE_DIGITS. */
lm_wide lm_wide_power(int exponent);

/* The value of up to eight bytes of digits, passing over a point among them. */
static inline int64_t lm_digits_value(const char *text, size_t size) {
  uint64_t word = lm_load64(text) << (32 - 4 * size) << (32 - 4 * size);
  /* Of these bytes, only the point has bit 5 without bit 4. */
  uint64_t point = word >> 5 & ~word >> 4 & UINT64_C(0x0101010101010101);
  uint64_t before = point - (point != 0), after = ~(before | point * 0xFF);
  word = ((word & before) << 8 | (word & after)) & UINT64_C(0x0F0F0F0F0F0F0F0F);
  word = (word * 10 + (word >> 8)) & UINT64_C(0x00FF00FF00FF00FF);
  word = (word * 100 + (word >> 16)) & UINT64_C(0x0000FFFF0000FFFF);
  return (uint32_t)(word * 10000 + (word >> 32));
}

/* The slow path of lm_scaled_read. */
bool lm_scaled_read_long(lm_cell decimal, lm_scaled *out);

/* A short decimal has up to this many bytes, or when it is spelled, digits. */
enum { LM_SHORT_DECIMAL = sizeof(lm_vector) };

/* The units of a short decimal, with no branch on where its point is. Empty text gives 0. */
LM_ALWAYS_INLINE int64_t lm_short_read(lm_cell decimal, int *scale) {
  size_t negative = decimal.text[0] == '-';
  uint32_t points = lm_vector_bits(lm_load_vector(decimal.text) == '.') | 1U << decimal.size;
  size_t past_point = decimal.size - (size_t)__builtin_ctz(points), size = decimal.size - negative;
  size_t low = lm_min(size, 8);
  int64_t units = lm_digits_value(decimal.text + decimal.size - low, low);
  if (size > 8)
    units +=
        lm_digits_value(decimal.text + negative, size - 8) * lm_powers[8 - (past_point - 1 < 8)];
  *scale = (int)(past_point - (past_point != 0));
  return (units ^ -(int64_t)negative) + (int64_t)negative;
}

/* False when the decimal is too long. */
LM_ALWAYS_INLINE bool lm_scaled_read(lm_cell decimal, lm_scaled *out) {
  if (decimal.size > LM_SHORT_DECIMAL)
    return lm_scaled_read_long(decimal, out);
  out->units = lm_short_read(decimal, &out->scale);
  return true;
}

/* Adds `b` to `a`. False, with `a` as it was, when the sum might not fit. */
bool lm_scaled_add(lm_scaled *a, lm_scaled b);

enum { LM_WORD_ROOM = 10 };

/* Spells a number of up to eight digits, at least one of them whole, with no division.
 * It takes LM_WORD_ROOM bytes, and spoils up to eight more. */
static inline lm_cell lm_word_spell(char *room, uint64_t size, bool negative, unsigned scale) {
  uint64_t spread = lm_spread_digits(size), digits = spread | UINT64_C(0x3030303030303030);
  unsigned whole = 8 - scale;
  uint64_t last_whole = UINT64_C(1) << 8 * (whole - 1);
  unsigned first = (unsigned)__builtin_ctzll(spread | last_whole) / 8;
  unsigned end = 8 - (unsigned)__builtin_clzll(spread | last_whole) / 8;
  lm_store64(room + 1, digits);
  lm_store64(room + 1 + whole, (digits >> 8 * (whole - 1) & ~UINT64_C(0xFF)) | '.');
  room[first] = '-';
  return lm_text(room + 1 + first - negative, end + (end > whole) - first + negative);
}

/* The two paths of lm_scaled_spell, which takes up to 38 digits and any scale. */
const char *lm_short_spell(lm_arena *arena, int64_t units, int scale, lm_cell *out);
const char *lm_scaled_spell_long(lm_arena *arena, lm_scaled number, lm_cell *out);

static inline const char *lm_scaled_spell(lm_arena *arena, lm_scaled number, lm_cell *out) {
  const int64_t limit = INT64_C(10000000000000000);
  if (number.units < limit && number.units > -limit && (unsigned)number.scale < LM_SHORT_DECIMAL)
    return lm_short_spell(arena, (int64_t)number.units, number.scale, out);
  return lm_scaled_spell_long(arena, number, out);
}

#endif
