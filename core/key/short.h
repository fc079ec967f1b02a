/* A key of up to 16 bytes as two words, which hash tables hold and compare in its place. */
#ifndef LM_KEY_SHORT_H
#define LM_KEY_SHORT_H

#include "value/cell.h"

/* Its bytes, and then zeros. */
typedef struct {
  uint64_t head, tail;
} lm_short_key;

/* The key's text must be readable, even if it has no size. */
static inline lm_short_key lm_short_key_of(lm_cell key) {
  static const uint64_t kept[] = {UINT64_MAX, UINT64_MAX, 0, 0};
  const char *mask = (const char *)(kept + 2) - key.size;
  return (lm_short_key){lm_load64(key.text) & lm_load64(mask),
                        lm_load64(key.text + 8) & lm_load64(mask + 8)};
}

static inline uint32_t lm_short_key_hash(lm_short_key key) {
  __extension__ unsigned __int128 product = key.head ^ UINT64_C(0x9E3779B97F4A7C15);
  product *= key.tail ^ UINT64_C(0xD6E8FEB86659FD93);
  uint64_t folded = (uint64_t)product ^ (uint64_t)(product >> 64);
  return (uint32_t)(folded * UINT64_C(0x9E3779B97F4A7C15) >> 32);
}

#endif
