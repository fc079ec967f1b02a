#include "hook/heap.h"

#include <stdlib.h>

/* LM_HEAP_CLASSES or more for no bytes and for a large piece. */
static size_t class_of(size_t size) {
  return (size - 1) / LM_HEAP_GRAIN;
}

static void *take(lm_heap *heap, size_t size) {
  size_t class = class_of(size);
  if (class >= LM_HEAP_CLASSES)
    return malloc(size);
  void *piece = heap->spare[class];
  if (!piece)
    return lm_alloc(&heap->arena, class + 1, LM_HEAP_GRAIN);
  heap->spare[class] = *(void **)piece;
  return piece;
}

static void give_back(lm_heap *heap, void *piece, size_t size) {
  size_t class = class_of(size);
  if (class >= LM_HEAP_CLASSES) {
    free(piece);
  } else {
    *(void **)piece = heap->spare[class];
    heap->spare[class] = piece;
  }
}

void *lm_heap_resize(void *heap, void *old, size_t old_size, size_t size) {
  void *piece = size ? take(heap, size) : NULL;
  if (old && piece)
    memcpy(piece, old, lm_min(old_size, size));
  if (old && (piece || !size))
    give_back(heap, old, old_size);
  return piece;
}
