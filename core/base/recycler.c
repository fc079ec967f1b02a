#include "base/recycler.h"

#include <stdlib.h>

static bool is_recycled(size_t size) {
  return size >= sizeof(void *) && size < LM_RECYCLED_SIZES;
}

static void *take(lm_recycler *recycler, size_t size) {
  if (!is_recycled(size))
    return malloc(size);
  void *piece = recycler->spare[size];
  if (!piece)
    return lm_alloc(&recycler->arena, size, 1);
  recycler->spare[size] = *(void **)piece;
  return piece;
}

static void give_back(lm_recycler *recycler, void *piece, size_t size) {
  if (is_recycled(size)) {
    *(void **)piece = recycler->spare[size];
    recycler->spare[size] = piece;
  } else {
    free(piece);
  }
}

void *lm_recycle(void *recycler, void *old, size_t old_size, size_t size) {
  if (old && size >= LM_RECYCLED_SIZES && !is_recycled(old_size))
    return realloc(old, size);
  void *piece = size ? take(recycler, size) : NULL;
  if (old && piece)
    memcpy(piece, old, lm_min(old_size, size));
  if (old && (piece || !size))
    give_back(recycler, old, old_size);
  return piece;
}
