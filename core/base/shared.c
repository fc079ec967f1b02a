#include "base/shared.h"

#include <stdlib.h>

void *lm_shared_new(size_t size, void (*close)(void *object)) {
  lm_shared *shared = calloc(1, size);
  if (shared) {
    atomic_init(&shared->owners, 1);
    shared->close = close;
  }
  return shared;
}

void *lm_retain(void *object) {
  lm_shared *shared = object;
  if (shared)
    atomic_fetch_add(&shared->owners, 1);
  return object;
}

void lm_release(void *object) {
  lm_shared *shared = object;
  if (!shared || atomic_fetch_sub(&shared->owners, 1) > 1)
    return;
  if (shared->close)
    shared->close(object);
  lm_arena_free(&shared->arena);
  free(shared);
}

bool lm_hold(lm_buffer *list, void *object) {
  lm_append(list, &object, sizeof object);
  if (!list->failed)
    lm_retain(object);
  return !list->failed;
}

void lm_release_all(const lm_buffer *list) {
  for (size_t i = 0; i < list->size / sizeof(void *); i++)
    lm_release(((void **)(void *)list->bytes)[i]);
}
