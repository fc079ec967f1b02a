/* XXH3 for long inputs: the library's functions, on the widest vectors that the CPU has. */
#ifndef LM_HASH_H
#define LM_HASH_H

#include <xxhash.h>
#if __has_include(<xxh_x86dispatch.h>) && defined(__x86_64__)
#include <xxh_x86dispatch.h>
#endif

#endif
