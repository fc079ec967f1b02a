/* Searching 16 bytes at once, with SSE2 where the target always has it and plain C elsewhere. */
#ifndef LM_VECTOR_H
#define LM_VECTOR_H

#include <stddef.h>
#include <stdint.h>
#include <string.h>

#ifdef __SSE2__
#include <emmintrin.h>
#endif

#define LM_ALWAYS_INLINE static inline __attribute__((always_inline))

/* Comparing one with a byte (`bytes == ','`) gives -1 in each lane that agrees. */
typedef signed char lm_vector __attribute__((vector_size(16)));

/* Marks a load that may run into the slack after a text. Another thread may be writing there, but
 * those bytes are never used. */
#define LM_READS_SLACK __attribute__((no_sanitize("thread")))

LM_READS_SLACK static inline lm_vector lm_load_vector(const char *at) {
  lm_vector bytes;
  memcpy(&bytes, at, sizeof bytes);
  return bytes;
}

/* Bit i is the top bit of lane i. */
static inline uint32_t lm_vector_bits(lm_vector lanes) {
#ifdef __SSE2__
  return (uint32_t)_mm_movemask_epi8((__m128i)lanes);
#else
  uint32_t bits = 0;
  for (int i = 0; i < 16; i++)
    bits |= (uint32_t)(lanes[i] < 0) << i;
  return bits;
#endif
}

/* How many of the lanes within `size` bytes agree. */
static inline size_t lm_vector_count(lm_vector lanes, size_t size) {
  static const signed char ones[32] = {1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1};
  lanes &= lm_load_vector((const char *)ones + 16 - (size < 16 ? size : 16));
  uint64_t halves[2];
  memcpy(halves, &lanes, sizeof halves);
  return (halves[0] + halves[1]) * UINT64_C(0x0101010101010101) >> 56;
}

/* The bits of the lanes that lie within `size` bytes. */
static inline uint32_t lm_vector_mask(size_t size) {
  return (1U << (size < 16 ? size : 16)) - 1;
}

#endif
