#include "base/flusher.h"

#include <errno.h>
#include <unistd.h>

/* A flush of fewer bytes costs more than it saves. */
enum { LEAST = 16 << 20 };

static void *flush(void *object) {
  lm_flusher *flusher = object;
  if (fdatasync(flusher->file))
    flusher->failure = errno;
  flusher->busy = false;
  return NULL;
}

int lm_flusher_wait(lm_flusher *flusher) {
  if (flusher->running)
    (void)pthread_join(flusher->thread, NULL);
  flusher->running = false;
  flusher->busy = false;
  return flusher->failure;
}

void lm_flusher_grown(lm_flusher *flusher, size_t size) {
  if (size < flusher->begun + LEAST || flusher->busy || lm_flusher_wait(flusher))
    return;
  flusher->begun = size;
  flusher->busy = true;
  flusher->running = !pthread_create(&flusher->thread, NULL, flush, flusher);
}
