#include "store/tail.h"

#include "base/files.h"
#include "base/grain.h"
#include "base/pool.h"

#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <unistd.h>

/* The disk is set to work every SEND bytes, on pages that SQLite is likely to be done with. */
enum { FINE = 16 << 10, WINDOW = 256 << 10, SEND = 16 * WINDOW, CLAIM = 4 * SEND };

/* SQLite writes some pages late, so a window is sent only when this many others have been begun. */
enum { LAG = 3, WINDOWS = 12 };

/* A store of up to this size costs little in the cache, and is soon read again by a report or a
 * query. */
enum { REMEMBERED = 128 << 20 };

/* Holds bytes at their offset modulo WINDOW, until a job has written them. */
typedef struct window {
  lm_job job;
  lm_tail *tail;
  struct window *next; /* Among those left to the writer. */
  bool written;
  int failure;
  size_t start, end; /* Of the job's bytes. With no job, they are 0. */
  char *bytes;
} window;

struct lm_tail {
  lm_shared shared;
  sqlite3_io_methods methods;
  const sqlite3_io_methods *plain;
  lm_database *database;
  sqlite3_file *file;
  lm_flusher *flusher;
  size_t start, end; /* The file is written or sent up to `start`, and these bytes follow. */
  int failure;       /* The first. It stays, since the bytes are lost. */
  bool forgets;
  size_t read; /* Bytes, while it forgets. */
  window windows[WINDOWS];

  /* The system lets one thread at a time write a file, and the others spin. So a job that finds a
   * writer at work leaves it its window. */
  pthread_mutex_t lock;
  pthread_cond_t moved;
  window *last_left; /* NULL with no writer. */
};

static lm_tail *tail_of(const sqlite3_file *file) {
  return (lm_tail *)(void *)((char *)file->pMethods - offsetof(lm_tail, methods));
}

static window *window_at(lm_tail *tail, size_t offset) {
  return &tail->windows[offset / WINDOW % WINDOWS];
}

/* The system caches a write in pieces of memory as large as that was. */
static int write_bytes(int descriptor, const window *self) {
  static lm_grain grain;
  const char *bytes = self->bytes + self->start % WINDOW;
  size_t size = self->end - self->start;
  if (size < WINDOW)
    return lm_write_at(descriptor, bytes, size, self->start);
  lm_grain_turn turn = lm_grain_begin(&grain);
  int failure = 0;
  for (size_t at = 0, step = turn.is_coarse ? WINDOW : FINE; at < size && !failure; at += step)
    failure = lm_write_at(descriptor, bytes + at, step, self->start + at);
  lm_grain_end(&grain, turn);
  return failure;
}

/* Writing into room that was claimed in one piece spares the system a third of its work. */
static void write_window(lm_flusher *flusher, window *self) {
  int descriptor = flusher->file;
  self->failure = write_bytes(descriptor, self);
  if (self->failure || self->end % SEND)
    return;
  if (self->end % CLAIM == SEND)
    (void)fallocate(descriptor, FALLOC_FL_KEEP_SIZE, (off64_t)self->end, CLAIM + SEND);
  (void)sync_file_range(descriptor, 0, (off64_t)self->end - SEND / 2, SYNC_FILE_RANGE_WRITE);
  lm_flusher_grown(flusher, self->end);
}

static void write_or_leave(lm_job *job) {
  window *own = (window *)job;
  lm_tail *tail = own->tail;
  pthread_mutex_lock(&tail->lock);
  window *before = tail->last_left;
  own->next = NULL;
  tail->last_left = own;
  if (before)
    before->next = own;
  for (window *one = before ? NULL : own; one; one = one->next) {
    pthread_mutex_unlock(&tail->lock);
    write_window(tail->flusher, one);
    pthread_mutex_lock(&tail->lock);
    one->written = true;
    if (!one->next)
      tail->last_left = NULL;
    pthread_cond_signal(&tail->moved);
  }
  pthread_mutex_unlock(&tail->lock);
}

static int verdict(const lm_tail *tail) {
  if (!tail->failure)
    return SQLITE_OK;
  errno = tail->failure;
  return errno == ENOSPC ? SQLITE_FULL : SQLITE_IOERR_WRITE;
}

static void await(lm_tail *tail, window *sent) {
  if (!sent->end)
    return;
  lm_pool_wait(&sent->job);
  pthread_mutex_lock(&tail->lock);
  while (!sent->written)
    pthread_cond_wait(&tail->moved, &tail->lock);
  sent->written = false;
  pthread_mutex_unlock(&tail->lock);
  sent->start = sent->end = 0;
  tail->failure = tail->failure ? tail->failure : sent->failure;
}

/* Where the window that holds `start` ends, or `end` if that comes first. */
static size_t within_window(size_t start, size_t end) {
  return lm_min(end, (start / WINDOW + 1) * WINDOW);
}

static void send_window(lm_tail *tail) {
  window *gathered = window_at(tail, tail->start);
  gathered->start = tail->start;
  gathered->end = tail->start = within_window(tail->start, tail->end);
  lm_pool_submit(&gathered->job);
}

/* Gathers up to `end`, with zeros up to `start`. */
static void extend(lm_tail *tail, size_t start, size_t end) {
  for (; tail->end < end; tail->end = within_window(tail->end, end)) {
    if (tail->end / WINDOW - tail->start / WINDOW == LAG + 1)
      send_window(tail);
    window *last = window_at(tail, tail->end);
    await(tail, last);
    if (tail->end < start)
      memset(last->bytes + tail->end % WINDOW, 0, within_window(tail->end, start) - tail->end);
  }
}

/* Has the file hold all that was written from `start` to `end`. */
static int settle(lm_tail *tail, size_t start, size_t end) {
  while (tail->start < lm_min(end, tail->end))
    send_window(tail);
  for (window *one = tail->windows; one < tail->windows + WINDOWS; one++)
    if (one->start < end && one->end > start)
      await(tail, one);
  return verdict(tail);
}

static int flush(lm_tail *tail) {
  return settle(tail, 0, SIZE_MAX);
}

static int write_page(sqlite3_file *file, const void *bytes, int size, sqlite3_int64 offset) {
  lm_tail *tail = tail_of(file);
  size_t start = (size_t)offset, end = start + (size_t)size;
  if (start < tail->start || within_window(start, end) < end) {
    int failure = settle(tail, start, end);
    tail->start = lm_max(tail->start, end);
    tail->end = lm_max(tail->end, end);
    return failure ? failure : tail->plain->xWrite(file, bytes, size, offset);
  }
  extend(tail, start, end);
  memcpy(window_at(tail, start)->bytes + start % WINDOW, bytes, (size_t)size);
  return verdict(tail);
}

void lm_tail_forget(lm_tail *tail, bool forgets) {
  tail->forgets = forgets && tail->end > REMEMBERED;
  tail->read = 0;
}

/* A table lies in one stretch of a new file, and is read from start to end. */
static void forget_behind(lm_tail *tail, size_t offset, size_t size) {
  tail->read += size;
  size_t end = offset / SEND * SEND, start = end - lm_min(end, (size_t)2 * SEND);
  if (tail->read % SEND < size && start < end)
    (void)posix_fadvise(tail->flusher->file, (off_t)start, (off_t)(end - start),
                        POSIX_FADV_DONTNEED);
}

static int read_page(sqlite3_file *file, void *bytes, int size, sqlite3_int64 offset) {
  lm_tail *tail = tail_of(file);
  if (tail->forgets)
    forget_behind(tail, (size_t)offset, (size_t)size);
  int failure = settle(tail, (size_t)offset, (size_t)(offset + size));
  return failure ? failure : tail->plain->xRead(file, bytes, size, offset);
}

static int measure(sqlite3_file *file, sqlite3_int64 *size) {
  lm_tail *tail = tail_of(file);
  int failure = flush(tail);
  return failure ? failure : tail->plain->xFileSize(file, size);
}

static int cut(sqlite3_file *file, sqlite3_int64 size) {
  lm_tail *tail = tail_of(file);
  int failure = flush(tail);
  if (!failure && !(failure = tail->plain->xTruncate(file, size)))
    tail->start = tail->end = (size_t)size;
  return failure;
}

/* SQLITE_FCNTL_SYNC comes with every commit, even one that does not sync. */
static int control(sqlite3_file *file, int operation, void *argument) {
  lm_tail *tail = tail_of(file);
  int failure = operation == SQLITE_FCNTL_SYNC ? flush(tail) : SQLITE_OK;
  return failure ? failure : tail->plain->xFileControl(file, operation, argument);
}

static void close_tail(void *object) {
  lm_tail *tail = object;
  for (size_t i = 0; i < WINDOWS; i++)
    await(tail, &tail->windows[i]);
  if (tail->plain)
    tail->file->pMethods = tail->plain;
  lm_release(tail->database);
}

lm_tail *lm_tail_new(lm_database *database, lm_flusher *flusher) {
  lm_tail *tail = lm_shared_new(sizeof *tail, close_tail);
  bool whole = tail != NULL;
  for (size_t i = 0; whole && i < WINDOWS; i++) {
    tail->windows[i] = (window){.job.run = write_or_leave, .tail = tail};
    whole = (tail->windows[i].bytes = lm_alloc(&tail->shared.arena, WINDOW, 1)) != NULL;
  }
  if (!whole ||
      sqlite3_file_control(database->handle, "main", SQLITE_FCNTL_FILE_POINTER, &tail->file)) {
    lm_release(tail);
    return NULL;
  }
  tail->flusher = flusher;
  tail->lock = (pthread_mutex_t)PTHREAD_MUTEX_INITIALIZER;
  tail->moved = (pthread_cond_t)PTHREAD_COND_INITIALIZER;
  tail->database = lm_retain(database);
  tail->plain = tail->file->pMethods;
  tail->methods = *tail->plain;
  tail->methods.xWrite = write_page;
  tail->methods.xRead = read_page;
  tail->methods.xFileSize = measure;
  tail->methods.xTruncate = cut;
  tail->methods.xFileControl = control;
  tail->file->pMethods = &tail->methods;
  return tail;
}
