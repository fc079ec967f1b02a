/* XXH3 for long inputs: the library's functions, on the widest vectors that the CPU has. */
#ifndef LM_HASH_H
#define LM_HASH_H

#include "base/wide.h"

#include <xxhash.h>
#if __has_include(<xxh_x86dispatch.h>) && defined(__x86_64__)
#include <xxh_x86dispatch.h>
#endif

static inline uint64_t lm_hash_long(const void *bytes, size_t size) {
  uint64_t hash = XXH3_64bits(bytes, size);
  lm_leave_wide_code();
  return hash;
}

static inline void lm_hash_more(XXH3_state_t *state, const void *bytes, size_t size) {
  (void)XXH3_128bits_update(state, bytes, size);
  lm_leave_wide_code();
}

#endif
