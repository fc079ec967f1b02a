/* The process's threads. They start when there is work for them, and a caller that waits
 * works too, so one thread means no other thread at all. */
#ifndef LM_POOL_H
#define LM_POOL_H

#include "base/status.h"

#include <stdbool.h>
#include <stddef.h>

enum { LM_MAX_THREADS = 256 };

typedef struct lm_job lm_job;
struct lm_job {
  void (*run)(lm_job *job);
  lm_job *next; /* The pool's, as is `done`. */
  bool done;
};

/* Sets how many threads may work at once, the caller's included. 0 means one for each core. */
void lm_pool_resize(size_t wanted);

size_t lm_pool_size(void);

/* Queues `job`, which must stay in place until lm_pool_wait returns for it. */
void lm_pool_submit(lm_job *job);

/* The same, for a caller that has other work to do before it waits. */
void lm_pool_submit_aside(lm_job *job);

/* Runs queued jobs until `job` is done. */
void lm_pool_wait(lm_job *job);

/* Starts a thread that nobody joins. Signals stay with the caller's thread. */
bool lm_start_thread(void *(*run)(void *unused));

typedef lm_status lm_task(void *context, size_t item, lm_error *err);

/* Runs `task` for items 0 to count - 1 on all threads, and reports the first item that failed. */
LM_MUST_CHECK lm_status lm_parallel(size_t count, lm_task *task, void *context, lm_error *err);

#endif
