/* The hash of a key that is short enough to be held as two words. */
#ifndef LM_MIX_H
#define LM_MIX_H

#include <stdint.h>

static inline uint32_t lm_hash_words(uint64_t head, uint64_t tail) {
  uint64_t mixed = head * UINT64_C(0x9E3779B97F4A7C15);
  mixed = (mixed ^ mixed >> 32 ^ tail) * UINT64_C(0xD6E8FEB86659FD93);
  return (uint32_t)((mixed ^ mixed >> 32) * UINT64_C(0x9E3779B97F4A7C15) >> 32);
}

#endif
