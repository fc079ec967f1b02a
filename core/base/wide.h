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
#endif

#endif
