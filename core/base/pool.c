#include "base/pool.h"

#include "base/bytes.h"

#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdlib.h>

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t queued = PTHREAD_COND_INITIALIZER, finished = PTHREAD_COND_INITIALIZER;
static lm_job *first, *last;
static size_t threads, started, busy;

static size_t cores(void) {
  cpu_set_t set;
  return sched_getaffinity(0, sizeof set, &set) ? 1 : (size_t)CPU_COUNT(&set);
}

void lm_pool_resize(size_t wanted) {
  pthread_mutex_lock(&lock);
  threads = lm_min(wanted ? wanted : cores(), LM_MAX_THREADS);
  pthread_mutex_unlock(&lock);
}

size_t lm_pool_size(void) {
  pthread_mutex_lock(&lock);
  size_t size = threads;
  pthread_mutex_unlock(&lock);
  if (size)
    return size;
  lm_pool_resize(0);
  return lm_min(cores(), LM_MAX_THREADS);
}

/* Called with the lock held and a job queued. */
static void run_first(void) {
  lm_job *job = first;
  first = job->next;
  pthread_mutex_unlock(&lock);
  job->run(job);
  pthread_mutex_lock(&lock);
  job->done = true;
  pthread_cond_broadcast(&finished);
}

static void *work(void *unused) {
  pthread_mutex_lock(&lock);
  for (;;) {
    while (!first || busy + 1 >= threads)
      pthread_cond_wait(&queued, &lock);
    busy++;
    run_first();
    busy--;
  }
  return unused;
}

bool lm_start_thread(void *(*run)(void *unused)) {
  sigset_t all, before;
  sigfillset(&all);
  pthread_sigmask(SIG_SETMASK, &all, &before);
  pthread_t thread;
  bool running = pthread_create(&thread, NULL, run, NULL) == 0;
  if (running)
    pthread_detach(thread);
  pthread_sigmask(SIG_SETMASK, &before, NULL);
  return running;
}

static void submit(lm_job *job, bool aside) {
  job->next = NULL;
  job->done = false;
  pthread_mutex_lock(&lock);
  /* A lone job is about to be run by its own waiter. */
  bool backlog = first != NULL;
  *(backlog ? &last->next : &first) = job;
  last = job;
  /* If no thread can start, waiters do all the work. */
  if ((backlog || aside) && started + 1 < threads)
    started += lm_start_thread(work);
  pthread_mutex_unlock(&lock);
  pthread_cond_signal(&queued);
}

void lm_pool_submit(lm_job *job) {
  submit(job, false);
}

void lm_pool_submit_aside(lm_job *job) {
  submit(job, lm_pool_size() > 1);
}

void lm_pool_wait(lm_job *job) {
  pthread_mutex_lock(&lock);
  while (!job->done) {
    if (first)
      run_first();
    else
      pthread_cond_wait(&finished, &lock);
  }
  pthread_mutex_unlock(&lock);
}

typedef struct {
  lm_task *task;
  void *context;
  size_t count;
  atomic_size_t next;
} loop;

typedef struct {
  lm_job job;
  loop *loop;
  size_t failed_item;
  lm_error err;
} loop_job;

static void run_loop(lm_job *job) {
  loop_job *self = (loop_job *)job;
  loop *items = self->loop;
  for (size_t item; (item = atomic_fetch_add(&items->next, 1)) < items->count;) {
    if (items->task(items->context, item, &self->err) != LM_OK) {
      self->failed_item = item;
      atomic_store(&items->next, items->count);
    }
  }
}

lm_status lm_parallel(size_t count, lm_task *task, void *context, lm_error *err) {
  loop items = {.task = task, .context = context, .count = count};
  size_t job_count = lm_max(1, lm_min(count, lm_pool_size())), failed_item = count;
  loop_job *jobs = malloc(job_count * sizeof *jobs);
  if (!jobs)
    return lm_no_memory(err);
  for (size_t i = 0; i < job_count; i++) {
    jobs[i] = (loop_job){.job.run = run_loop, .loop = &items, .failed_item = count};
    lm_pool_submit(&jobs[i].job);
  }
  for (size_t i = 0; i < job_count; i++) {
    lm_pool_wait(&jobs[i].job);
    if (jobs[i].failed_item < failed_item) {
      failed_item = jobs[i].failed_item;
      *err = jobs[i].err;
    }
  }
  free(jobs);
  return failed_item < count ? err->status : LM_OK;
}
