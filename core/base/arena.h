/* Memory that is handed out piece by piece and released all at once. One thread at a time. */
#ifndef LM_ARENA_H
#define LM_ARENA_H

#include "base/bytes.h"

/* Under the address sanitizer each allocation is malloc's own, so that it sees overruns and late
 * uses. GCC and clang each announce it in their own way. */
#if defined(__SANITIZE_ADDRESS__)
#define LM_RECYCLES false
#elif defined(__has_feature)
#define LM_RECYCLES (!__has_feature(address_sanitizer))
#else
#define LM_RECYCLES true
#endif

typedef struct lm_block lm_block;

/* All zeros is an empty arena. */
typedef struct {
  char *next, *end;
  lm_block *blocks;
} lm_arena;

/* The slow path of lm_reserve. */
char *lm_arena_grow(lm_arena *arena, size_t size);

/* Any reservation of less than this takes no new memory. */
static inline size_t lm_arena_room(const lm_arena *arena) {
  return (uintptr_t)arena->end - (uintptr_t)arena->next;
}

/* Room to write `size` bytes and LM_SLACK more, or NULL. It stays free until lm_commit. */
static inline char *lm_reserve(lm_arena *arena, size_t size) {
  return lm_arena_room(arena) > size ? arena->next : lm_arena_grow(arena, size);
}

/* Keeps what was written into the last reservation, up to `end`. */
static inline void lm_commit(lm_arena *arena, char *end) {
  arena->next = end;
}

/* `count` items of `size` bytes, aligned for any type and not cleared; or NULL. */
void *lm_alloc(lm_arena *arena, size_t count, size_t size);

/* The same, cleared. */
void *lm_alloc_zeros(lm_arena *arena, size_t count, size_t size);

/* A copy of `bytes` with a NUL after it, or NULL. `bytes` needs no slack. */
char *lm_arena_copy(lm_arena *arena, const char *bytes, size_t size);

/* Releases everything and leaves the arena empty. */
void lm_arena_free(lm_arena *arena);

#endif
