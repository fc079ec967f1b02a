/* Loops that are compiled twice from one inlined body: for AVX2, and for any CPU. */
#ifndef LM_WIDE_H
#define LM_WIDE_H

#include "base/vector.h"

#include <stdbool.h>

#ifdef __x86_64__
#include <immintrin.h>

#define LM_AVX2 __attribute__((target("avx2,bmi,popcnt")))

static inline bool lm_has_avx2(void) {
  return __builtin_cpu_supports("avx2") && __builtin_cpu_supports("bmi");
}

LM_AVX2 static inline void lm_clear_upper_halves(void) {
  _mm256_zeroupper();
}
#endif

/* Follows a call into xxHash's or ISA-L's wide code, which leaves the upper halves of the vector
 * registers in use. Until they are cleared, each narrower instruction of the thread waits for the
 * one that last wrote its register. */
static inline void lm_leave_wide_code(void) {
#ifdef __x86_64__
  if (lm_has_avx2())
    lm_clear_upper_halves();
#endif
}

#endif
