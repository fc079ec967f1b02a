/* Small operations on bytes, inlined into the loops that use them. */
#ifndef LM_BYTES_H
#define LM_BYTES_H

#include "base/vector.h"

#include <stdbool.h>

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "chunks hold little-endian numbers");

/* Every arena allocation and buffer is followed by this many bytes that may be read, so loops
 * load whole words and vectors without minding the end. Writers reserve it themselves. */
enum { LM_SLACK = 64 };

static inline size_t lm_min(size_t a, size_t b) {
  return a < b ? a : b;
}

static inline size_t lm_max(size_t a, size_t b) {
  return a > b ? a : b;
}

LM_READS_SLACK static inline uint64_t lm_load64(const void *at) {
  uint64_t word;
  memcpy(&word, at, sizeof word);
  return word;
}

static inline uint32_t lm_load32(const void *at) {
  uint32_t word;
  memcpy(&word, at, sizeof word);
  return word;
}

static inline void lm_store64(void *at, uint64_t word) {
  memcpy(at, &word, sizeof word);
}

static inline void lm_store32(void *at, uint32_t word) {
  memcpy(at, &word, sizeof word);
}

/* Copies `size` bytes and returns the end of the copy. Both sides need LM_SLACK after them. */
static inline char *lm_copy(char *to, const char *from, size_t size) {
  /* By way of a register: the slack of `from` may overlap `to`. */
  lm_vector low = lm_load_vector(from), high = lm_load_vector(from + sizeof low);
  memcpy(to, &low, sizeof low);
  memcpy(to + sizeof low, &high, sizeof high);
  if (size > 32)
    memcpy(to + 32, from + 32, size - 32);
  return to + size;
}

/* The first `size` bytes at `at` as a word, with no branch. `size` is at most 8. Needs LM_SLACK. */
static inline uint64_t lm_load_up_to(const char *at, size_t size) {
  return lm_load64(at) & ~(UINT64_MAX << size * 4 << size * 4);
}

/* How many of the first `limit` bytes are alike. Needs LM_SLACK. */
static inline size_t lm_shared_prefix(const char *a, const char *b, size_t limit) {
  for (size_t at = 0; at < limit; at += sizeof(lm_vector)) {
    uint32_t alike = lm_vector_bits(lm_load_vector(a + at) == lm_load_vector(b + at));
    size_t shared = at + (size_t)__builtin_ctz(~alike);
    /* Tested in this order, short texts leave by one branch, whether they differ or not. */
    if (limit <= at + sizeof(lm_vector) || alike != 0xFFFF)
      return lm_min(limit, shared);
  }
  return 0;
}

/* Orders by bytes, then by length. Needs LM_SLACK. */
static inline int lm_compare_bytes(const char *a, size_t a_size, const char *b, size_t b_size) {
  size_t limit = lm_min(a_size, b_size), at = lm_shared_prefix(a, b, limit);
  if (at < limit)
    return (uint8_t)a[at] - (uint8_t)b[at];
  return (a_size > b_size) - (a_size < b_size);
}

/* A varint is 7 bits a byte, lowest first, with the top bit set on all bytes but the last. */
enum { LM_VARINT_MAX = 5 };

static inline char *lm_put_varint(char *to, uint32_t number) {
  for (; number > 127; number >>= 7)
    *to++ = (char)(number | 128);
  *to++ = (char)number;
  return to;
}

/* Reads at most LM_VARINT_MAX bytes, and returns what follows them. */
static inline const char *lm_get_varint(const char *from, uint32_t *number) {
  uint32_t byte = (uint8_t)*from++;
  *number = byte;
  if (__builtin_expect(byte < 128, 1))
    return from;
  *number &= 127;
  for (unsigned shift = 7; byte > 127 && shift < 32; shift += 7) {
    byte = (uint8_t)*from++;
    *number |= (byte & 127) << shift;
  }
  return from;
}

static inline bool lm_is_digit(char byte) {
  return (unsigned char)(byte - '0') < 10;
}

#endif
