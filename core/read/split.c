#include "read/split.h"

#include "base/wide.h"

static const char *skip_padding(const char *at, char separator) {
  while (lm_is_padding(*at) && *at != separator)
    at++;
  return at;
}

static uint32_t count_line_ends(const char *at, const char *end) {
  uint32_t count = 0;
  for (; at < end; at++)
    count += at[0] == '\n' || (at[0] == '\r' && at[1] != '\n');
  return count;
}

/* The quote that closes the one at `at`, or `end`. */
static const char *closing_quote(const char *at, const char *end, lm_row *row) {
  while ((at = memchr(at + 1, '"', (size_t)(end - at - 1))) && at[1] == '"') {
    row->escapes = true;
    at++;
  }
  return at ? at : end;
}

/* Returns the end of the cell whose opening quote is at `quote`. */
static const char *pass_quoted(const char *text, const char *quote, const char *end, char separator,
                               lm_row *row) {
  const char *closing = closing_quote(quote, end, row);
  const char *after = closing < end ? skip_padding(closing + 1, separator) : end;
  if (closing < end && (*after == separator || lm_is_line_end(*after))) {
    row->lines += count_line_ends(quote, closing);
    return after;
  }
  const char *line_end = lm_line_end(quote);
  row->flaw = closing < line_end ? LM_ROW_AFTER_QUOTE : LM_ROW_OPEN_QUOTE;
  row->seen = (uint32_t)(after - text);
  return line_end;
}

/* Takes any row, a byte at a time. */
static void split_carefully(const char *text, size_t size, char separator, uint32_t *ends,
                            size_t capacity, lm_row *row) {
  *row = (lm_row){.lines = 1};
  for (const char *at = text;; at++) {
    at = skip_padding(at, separator);
    if (*at == '"')
      at = pass_quoted(text, at, text + size, separator, row);
    while (*at != separator && !lm_is_line_end(*at))
      at++;
    row->size = (uint32_t)(at - text);
    if (row->cells < capacity)
      ends[row->cells] = row->size;
    row->cells++;
    if (*at != separator)
      break;
  }
  row->seen = (uint32_t)lm_max(row->seen, row->size);
}

/* Of 64 bytes, one bit each. */
typedef struct {
  uint64_t quotes, separators, line_ends;
} marks;

/* Sets the bits from each odd set bit up to, but not including, the next. */
LM_ALWAYS_INLINE uint64_t between_pairs(uint64_t bits) {
#pragma GCC unroll 6
  for (int shift = 1; shift < 64; shift *= 2)
    bits ^= bits << shift;
  return bits;
}

/* Writes four offsets at a time, needed or not, which spares most mispredicted branches. */
LM_ALWAYS_INLINE void list_bits(uint64_t bits, uint32_t base, uint32_t *to) {
  for (; bits; to += 4) {
#pragma GCC unroll 4
    for (int i = 0; i < 4; i++) {
      to[i] = base + (uint32_t)__builtin_ctzll(bits | 1ULL << 63);
      bits &= bits - 1;
    }
  }
}

/* Takes a row on one line whose quotes all stand where RFC 4180 puts them; hands over any other. */
LM_ALWAYS_INLINE void split_quickly(marks mark(const char *, char), const char *text, size_t size,
                                    char separator, uint32_t *ends, size_t capacity, lm_row *row) {
  uint64_t inside = 0, closed = 0, stopped = 1, escapes = 0; /* Carried between blocks. */
  uint32_t cells = 0;
  for (uint32_t at = 0;; at += 64) {
    marks found = mark(text + at, separator);
    uint64_t in_row = found.line_ends ^ (found.line_ends - 1);
    uint64_t stops = (found.separators | found.line_ends) & in_row, quotes = found.quotes & in_row;
    if (quotes | inside | closed) {
      uint64_t quoted = between_pairs(quotes) ^ inside;
      uint64_t opening = quotes & quoted, closing = quotes & ~quoted;
      uint64_t after_closing = closing << 1 | closed, after_stop = stops << 1 | stopped;
      if ((opening & ~(after_stop | after_closing)) | (after_closing & ~(stops | opening)) |
          (found.line_ends & in_row & quoted)) {
        split_carefully(text, size, separator, ends, capacity, row);
        return;
      }
      escapes |= opening & after_closing;
      stops &= ~quoted;
      inside = -(quoted >> 63);
      closed = closing >> 63;
    }
    stopped = stops >> 63;
    if (cells < capacity)
      list_bits(stops, at, ends + cells);
    cells += (uint32_t)__builtin_popcountll(stops);
    if (found.line_ends) {
      at += (uint32_t)__builtin_ctzll(found.line_ends);
      *row = (lm_row){.size = at, .seen = at, .cells = cells, .lines = 1, .escapes = escapes};
      return;
    }
  }
}

LM_ALWAYS_INLINE marks mark_portably(const char *text, char separator) {
  marks found = {0};
#pragma GCC unroll 4
  for (int at = 0; at < 64; at += 16) {
    lm_vector bytes = lm_load_vector(text + at);
    found.quotes |= (uint64_t)lm_vector_bits(bytes == '"') << at;
    found.separators |= (uint64_t)lm_vector_bits(bytes == (signed char)separator) << at;
    found.line_ends |= (uint64_t)lm_vector_bits((bytes == '\n') | (bytes == '\r')) << at;
  }
  return found;
}

static void split_portably(const char *text, size_t size, char separator, uint32_t *ends,
                           size_t capacity, lm_row *row) {
  split_quickly(mark_portably, text, size, separator, ends, capacity, row);
}

#ifdef __x86_64__
LM_AVX2 LM_ALWAYS_INLINE uint64_t find_avx2(const char *text, char byte) {
  const __m256i_u *halves = (const __m256i_u *)text;
  __m256i wanted = _mm256_set1_epi8(byte);
  uint32_t low = _mm256_movemask_epi8(_mm256_cmpeq_epi8(_mm256_loadu_si256(halves), wanted));
  uint32_t high = _mm256_movemask_epi8(_mm256_cmpeq_epi8(_mm256_loadu_si256(halves + 1), wanted));
  return (uint64_t)high << 32 | low;
}

LM_AVX2 LM_ALWAYS_INLINE marks mark_avx2(const char *text, char separator) {
  return (marks){.quotes = find_avx2(text, '"'),
                 .separators = find_avx2(text, separator),
                 .line_ends = find_avx2(text, '\n') | find_avx2(text, '\r')};
}

LM_AVX2 static void split_avx2(const char *text, size_t size, char separator, uint32_t *ends,
                               size_t capacity, lm_row *row) {
  split_quickly(mark_avx2, text, size, separator, ends, capacity, row);
}
#endif

lm_splitter *lm_choose_splitter(bool portable) {
  if (portable)
    return split_portably;
#ifdef __x86_64__
  if (lm_has_avx2())
    return split_avx2;
#endif
  return split_portably;
}

bool lm_cells_are_empty(const char *text, size_t size, char separator) {
  for (const char *at = text, *end = text + size;; at++) {
    at = skip_padding(at, separator);
    if (at[0] == '"' && at[1] == '"')
      at = skip_padding(at + 2, separator);
    if (at >= end || *at != separator)
      return at >= end;
  }
}
