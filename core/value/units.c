#include "value/units.h"

#include "base/wide.h"

typedef int64_t short_reader(lm_cell decimal, int *scale);

/* Reads each decimal at its own scale, and returns the largest; or -1. */
LM_ALWAYS_INLINE int read_each(short_reader *read, const lm_cell *decimals, size_t rows,
                               lm_cell *restrict counts, uint8_t *restrict scales) {
  size_t most_whole = 0;
  int most = 0;
  for (size_t row = 0; row < rows; row++) {
    lm_cell decimal = lm_text(lm_readable(decimals[row]), decimals[row].size);
    if (decimal.size > LM_SHORT_DECIMAL)
      return -1;
    int scale;
    counts[row] = lm_number_if(read(decimal, &scale), decimal.size != 0);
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
                                                 lm_cell *counts, uint8_t *scales) {
  return read_each(read_avx2, decimals, rows, counts, scales);
}
#endif

static int read_spelled(const lm_cell *decimals, size_t rows, lm_cell *counts, uint8_t *scales) {
#ifdef __x86_64__
  if (rows > 2 && lm_has_avx2())
    return read_each_avx2(decimals, rows, counts, scales);
#endif
  return read_each(lm_short_read, decimals, rows, counts, scales);
}

bool lm_units_read(lm_arena *arena, lm_type type, const lm_cell *decimals, size_t rows,
                   lm_units *out) {
  if (type == LM_FIGURES)
    return false;
  if (type != LM_NUMERIC) {
    *out = (lm_units){decimals, 1, lm_scale_of(type)};
    return true;
  }
  size_t stride = !lm_is_constant(decimals, rows), read = stride ? rows : 1;
  lm_cell *counts = lm_alloc(arena, read, sizeof *counts + 1);
  uint8_t *scales = counts ? (uint8_t *)(counts + read) : NULL;
  int most = scales ? read_spelled(decimals, read, counts, scales) : -1;
  if (most < 0)
    return false;
  for (size_t row = 0; row < read; row++)
    counts[row].number *= lm_powers[most - scales[row]];
  *out = (lm_units){counts, stride, most};
  return true;
}

lm_cell lm_units_cell(lm_cell decimal, int scale) {
  lm_scaled number;
  int64_t count;
  if (!lm_scaled_read(decimal, &number) || number.scale > scale ||
      __builtin_mul_overflow(number.units, lm_powers[scale - number.scale], &count))
    return LM_NULL;
  return lm_number(count);
}

/* Gives both operands the finer of their units, and subtracts if `sign` is -1. */
static int add(lm_units a, lm_units b, int64_t sign, size_t rows, lm_cell *out) {
  int scale = a.scale > b.scale ? a.scale : b.scale;
  int64_t a_factor = lm_powers[scale - a.scale], b_factor = sign * lm_powers[scale - b.scale];
  bool overflows = false;
  for (size_t row = 0; row < rows; row++) {
    lm_cell left = lm_units_at(a, row), right = lm_units_at(b, row);
    int64_t one, other;
    overflows |= __builtin_mul_overflow(left.number, a_factor, &one);
    overflows |= __builtin_mul_overflow(right.number, b_factor, &other);
    overflows |= __builtin_add_overflow(one, other, &one);
    out[row] = lm_number_if(one, (left.size & right.size) != 0);
  }
  return overflows ? -1 : scale;
}

int lm_units_add(lm_units a, lm_units b, size_t rows, lm_cell *out) {
  return add(a, b, 1, rows, out);
}

int lm_units_subtract(lm_units a, lm_units b, size_t rows, lm_cell *out) {
  return add(a, b, -1, rows, out);
}

int lm_units_multiply(lm_units a, lm_units b, size_t rows, lm_cell *out) {
  for (size_t row = 0; row < rows; row++) {
    lm_cell left = lm_units_at(a, row), right = lm_units_at(b, row);
    int64_t product;
    if (__builtin_mul_overflow(left.number, right.number, &product))
      return -1;
    out[row] = lm_number_if(product, (left.size & right.size) != 0);
  }
  return a.scale + b.scale > LM_WORD_DIGITS ? -1 : a.scale + b.scale;
}

int lm_units_divide_exactly(lm_units a, lm_units b, size_t rows, lm_cell *out) {
  int64_t divisor = b.stride ? 0 : lm_number_or(*b.cells, 0);
  for (int zeros = b.scale; divisor && zeros <= LM_WORD_DIGITS; zeros++) {
    lm_cell inverse = lm_number(lm_powers[zeros] / divisor);
    if (lm_powers[zeros] % divisor == 0)
      return lm_units_multiply(a, (lm_units){&inverse, 0, zeros - b.scale}, rows, out);
  }
  return -1;
}

int lm_units_remainder(lm_units a, lm_units b, size_t rows, lm_cell *out) {
  int scale = a.scale > b.scale ? a.scale : b.scale;
  for (size_t row = 0; row < rows; row++) {
    lm_cell left = lm_units_at(a, row);
    int64_t dividend, divisor;
    if (__builtin_mul_overflow(left.number, lm_powers[scale - a.scale], &dividend) ||
        __builtin_mul_overflow(lm_number_or(lm_units_at(b, row), 0), lm_powers[scale - b.scale],
                               &divisor))
      return -1;
    out[row] =
        lm_number_if(divisor && divisor != -1 ? dividend % divisor : 0, left.size && divisor);
  }
  return scale;
}

bool lm_units_spell(lm_arena *arena, const lm_cell *from, int scale, size_t rows, lm_cell *to) {
  char *room = lm_alloc(arena, rows * LM_WORD_ROOM + sizeof(uint64_t), 1);
  uint64_t limit = scale < 8 ? (uint64_t)lm_powers[8] : 0;
  for (size_t row = 0; room && row < rows; row++, room += LM_WORD_ROOM) {
    uint64_t present = -(uint64_t)(from[row].size != 0);
    int64_t count = lm_number_or(from[row], 0);
    uint64_t size = lm_size_of(count);
    lm_cell cell;
    if (size < limit)
      cell = lm_word_spell(room, size, count < 0, (unsigned)scale);
    else if (lm_scaled_spell(arena, (lm_scaled){count, scale}, &to[row]))
      return false;
    else
      cell = to[row];
    to[row] = (lm_cell){.number = cell.number & (int64_t)present, .size = cell.size & present};
  }
  return room != NULL;
}
