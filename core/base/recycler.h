/* Memory for one thread that takes and returns many small pieces, and knows their sizes. Those that
 * it returns are used again, which is several times as quick as malloc and free. */
#ifndef LM_RECYCLER_H
#define LM_RECYCLER_H

#include "base/arena.h"

enum { LM_RECYCLED_SIZES = 512 };

/* All zeros is an empty recycler. Return all pieces, then free the arena. */
typedef struct {
  lm_arena arena;
  void *spare[LM_RECYCLED_SIZES]; /* By size; each piece starts with a pointer to the next. */
} lm_recycler;

/* Like realloc, and with a `size` of 0 like free. `old_size` means nothing if `old` is NULL.
 * `old` may come from malloc, but a small one is then kept rather than freed. */
void *lm_recycle(void *recycler, void *old, size_t old_size, size_t size);

#endif
