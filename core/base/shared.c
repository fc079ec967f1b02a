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
