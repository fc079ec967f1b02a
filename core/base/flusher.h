/* Makes what a file holds so far durable, while more is written. A disk with a cache of its own may
 * store nothing until it is asked to, which would leave all of that work to the last fsync. */
#ifndef LM_FLUSHER_H
#define LM_FLUSHER_H

#include <pthread.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stddef.h>

/* Begins cleared but for `file`, which it does not own. One thread at a time may use it. */
typedef struct {
  int file;
  size_t begun; /* The file's size when the last flush began. */
  pthread_t thread;
  bool running; /* Whether `thread` is yet to be joined. */
  atomic_bool busy;
  int failure;
} lm_flusher;

/* Tells that the file has grown to `size`. It never waits for the disk. */
void lm_flusher_grown(lm_flusher *flusher, size_t size);

/* Waits for the thread. Call it before the file goes. Returns 0 or the errno of the first flush
 * that failed, which the system does not report to a later one. */
int lm_flusher_wait(lm_flusher *flusher);

#endif
