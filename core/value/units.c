#include "value/units.h"

#include "base/wide.h"
#include "value/text.h"

typedef int64_t short_reader(lm_cell decimal, int *scale);

/* Reads each decimal at its own scale, and returns the largest; or -1. */
LM_ALWAYS_INLINE int read_each(short_reader *read, const lm_cell *decimals, size_t rows,
                               int64_t *restrict counts, uint8_t *restrict scales) {
  size_t most_whole = 0;
  int most = 0;
  for (size_t row = 0; row < rows; row++) {
    lm_cell decimal = lm_text(lm_readable(decimals[row]), decimals[row].size);
    if (decimal.size > LM_SHORT_DECIMAL)
      return -1;
    int scale;
    counts[row] = read(decimal, &scale);
    scales[row] = (uint8_t)scale;
    most = scale > most ? scale : most;
    most_whole = lm_max(most_whole, decimal.size - (size_t)scale);
  }
  return most_whole + (size_t)most > LM_WORD_DIGITS ? -1 : most;
}

#ifdef __x86_64__
/* Moves the digits to the end of a vector, closing the gap of the point, and adds them in pairs. */
LM_AVX2 LM_ALWAYS_INLINE int64_t read_avx2(lm_cell decimal, int *scale) {
  static const lm_vector places = {-16, -15, -14, -13, -12, -11, -10, -9,
                                   -8,  -7,  -6,  -5,  -4,  -3,  -2,  -1};
  lm_vector bytes = lm_load_vector(decimal.text);
  int size = (int)decimal.size, point = __builtin_ctz(lm_vector_bits(bytes == '.') | 1U << size);
  int has_point = point < size;
  *scale = size - point - has_point;
  lm_vector from = places + (signed char)size;
  from += from < (signed char)((point + 1) & -has_point);
  __m128i digits = _mm_subs_epu8((__m128i)bytes, _mm_set1_epi8('0'));
  digits = _mm_maddubs_epi16(_mm_shuffle_epi8(digits, (__m128i)from), _mm_set1_epi16(1 << 8 | 10));
  digits = _mm_madd_epi16(digits, _mm_set1_epi32(1 << 16 | 100));
  digits = _mm_madd_epi16(_mm_packs_epi32(digits, digits), _mm_set1_epi32(1 << 16 | 10000));
  int64_t halves = _mm_cvtsi128_si64(digits), negative = decimal.text[0] == '-';
  return (((halves & UINT32_MAX) * lm_powers[8] + (halves >> 32)) ^ -negative) + negative;
}

LM_AVX2 LM_READS_SLACK static int read_each_avx2(const lm_cell *decimals, size_t rows,
                                                 int64_t *counts, uint8_t *scales) {
  return read_each(read_avx2, decimals, rows, counts, scales);
}
#endif

static int read_spelled(const lm_cell *decimals, size_t rows, int64_t *counts, uint8_t *scales) {
#ifdef __x86_64__
  if (rows > 2 && lm_has_avx2())
    return read_each_avx2(decimals, rows, counts, scales);
#endif
  return read_each(lm_short_read, decimals, rows, counts, scales);
}

bool lm_units_read(lm_arena *arena, lm_type type, const lm_cell *decimals, size_t rows,
                   lm_units *out) {
  int64_t *counts = lm_alloc(arena, rows, sizeof *counts + 1);
  if (!counts)
    return false;
  if (type == LM_BIGINT) {
    size_t size = sizeof *counts;
    for (size_t row = 0; row < rows; row++) {
      counts[row] = decimals[row].number & -(int64_t)(decimals[row].size != 0);
      size = lm_max(size, decimals[row].size);
    }
    *out = (lm_units){counts, (int)(size - sizeof *counts)};
    return true;
  }
  uint8_t *scales = (uint8_t *)(counts + rows);
  size_t read = lm_is_constant(decimals, rows) ? 1 : rows;
  int most = read_spelled(decimals, read, counts, scales);
  if (most < 0)
    return false;
  for (size_t row = 0; row < read; row++)
    counts[row] *= lm_powers[most - scales[row]];
  for (size_t row = read; row < rows; row++)
    counts[row] = counts[0];
  *out = (lm_units){counts, most};
  return true;
}

static bool refine(lm_units *units, int scale, size_t rows) {
  if (scale <= units->scale)
    return true;
  bool overflows = false;
  int64_t factor = lm_powers[scale - units->scale], *counts = units->counts;
  for (size_t row = 0; row < rows; row++)
    overflows |= __builtin_mul_overflow(counts[row], factor, &counts[row]);
  units->scale = scale;
  return !overflows;
}

#define COMBINE(operate)                                                                           \
  bool overflows = false;                                                                          \
  for (int64_t *to = a->counts, *from = b->counts, *end = to + rows; to < end; to++, from++)       \
    overflows |= operate(*to, *from, to);                                                          \
  return !overflows

static bool align(lm_units *a, lm_units *b, size_t rows) {
  return refine(a, b->scale, rows) && refine(b, a->scale, rows);
}

bool lm_units_add(lm_units *a, lm_units *b, size_t rows) {
  if (!align(a, b, rows))
    return false;
  COMBINE(__builtin_add_overflow);
}

bool lm_units_subtract(lm_units *a, lm_units *b, size_t rows) {
  if (!align(a, b, rows))
    return false;
  COMBINE(__builtin_sub_overflow);
}

bool lm_units_multiply(lm_units *a, lm_units *b, size_t rows) {
  if ((a->scale += b->scale) > LM_WORD_DIGITS)
    return false;
  COMBINE(__builtin_mul_overflow);
}

const char *lm_units_spell(lm_arena *arena, const lm_cell *from, size_t rows, lm_cell *to) {
  const char *reason = NULL;
  for (size_t row = 0; row < rows && !reason; row++) {
    lm_scaled number = {from[row].number, (int)from[row].size - (int)sizeof(int64_t)};
    to[row] = LM_NULL;
    if (number.scale >= 0)
      reason = lm_scaled_spell(arena, number, &to[row]);
  }
  return reason;
}
