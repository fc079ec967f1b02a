/* Memory for one thread that takes and returns many small pieces, and knows their sizes. Those that
 * it returns are used again, which is several times as quick as malloc and free. */
#ifndef LM_HEAP_H
#define LM_HEAP_H

#include "base/arena.h"

enum { LM_HEAP_GRAIN = 16, LM_HEAP_CLASSES = 32 };

/* All zeros is an empty heap. Return all pieces, then free the arena. */
typedef struct {
  lm_arena arena;
  void *spare[LM_HEAP_CLASSES]; /* By size; each piece starts with a pointer to the next. */
} lm_heap;

/* Like realloc, and with a `size` of 0 like free. `old_size` means nothing if `old` is NULL. */
void *lm_heap_resize(void *heap, void *old, size_t old_size, size_t size);

#endif
