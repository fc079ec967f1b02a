/* Writes a new file from start to end, straight to the disk while the rest is being made. Making it
 * durable then costs little, and so does writing: filling the page cache takes more time than
 * spelling the rows. Functions return 0 or an errno. */
#ifndef LM_DISK_H
#define LM_DISK_H

#include "base/arena.h"
#include "base/flusher.h"

#include <pthread.h>

/* Bytes gather in one of a ring of pieces, while a thread writes those before it. */
typedef struct {
  int file;
  char *ring;
  size_t filled;      /* Of the piece after those sent. */
  lm_flusher flusher; /* Used by whichever thread writes. */
  pthread_t thread;
  bool running;         /* Whether `thread` is yet to be joined. */
  pthread_mutex_t lock; /* Over the rest. */
  pthread_cond_t moved;
  size_t sent, written; /* Counts of pieces. */
  bool ending;
  int failure;
} lm_disk;

/* `disk` must be cleared. It does not own `file`. */
int lm_disk_open(lm_disk *disk, int file, lm_arena *arena);

int lm_disk_write(lm_disk *disk, const char *bytes, size_t size);

/* Writes what is left, and makes the file durable. Nothing may be written afterwards. */
int lm_disk_finish(lm_disk *disk);

/* Waits for the thread. Call it before the file or the arena goes. */
int lm_disk_wait(lm_disk *disk);

#endif
