#include "store/tail.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

/* The disk is set to work every SEND bytes, on pages that SQLite is likely to be done with. */
enum { WINDOW = 256 << 10, SEND = 16 * WINDOW };

struct lm_tail {
  lm_shared shared;
  sqlite3_io_methods methods;
  const sqlite3_io_methods *plain;
  lm_database *database;
  sqlite3_file *file;
  int descriptor;
  size_t start, end; /* The file is written up to `start`, and these bytes follow. */
  char *window;      /* Holds each at its offset modulo WINDOW. */
};

static lm_tail *tail_of(const sqlite3_file *file) {
  return (lm_tail *)(void *)((char *)file->pMethods - offsetof(lm_tail, methods));
}

static int flush(lm_tail *tail) {
  while (tail->start < tail->end) {
    ssize_t done = pwrite64(tail->descriptor, tail->window + tail->start % WINDOW,
                            tail->end - tail->start, (off64_t)tail->start);
    if (done < 0)
      return errno == ENOSPC ? SQLITE_FULL : SQLITE_IOERR_WRITE;
    tail->start += (size_t)done;
    if (tail->start % SEND == 0)
      (void)sync_file_range(tail->descriptor, 0, (off64_t)tail->start - SEND / 2,
                            SYNC_FILE_RANGE_WRITE);
  }
  return SQLITE_OK;
}

static int write_page(sqlite3_file *file, const void *bytes, int size, sqlite3_int64 offset) {
  lm_tail *tail = tail_of(file);
  size_t start = (size_t)offset, end = start + (size_t)size;
  bool gathers = start >= tail->start && (end - 1) / WINDOW == start / WINDOW;
  if (end > tail->start && (!gathers || start / WINDOW != tail->start / WINDOW)) {
    int failure = flush(tail);
    if (failure)
      return failure;
    tail->start = tail->end = lm_max(tail->end, gathers ? start / WINDOW * WINDOW : end);
  }
  if (start < tail->start)
    return tail->plain->xWrite(file, bytes, size, offset);
  if (start > tail->end)
    memset(tail->window + tail->end % WINDOW, 0, start - tail->end);
  memcpy(tail->window + start % WINDOW, bytes, (size_t)size);
  tail->end = lm_max(tail->end, end);
  return SQLITE_OK;
}

static int read_page(sqlite3_file *file, void *bytes, int size, sqlite3_int64 offset) {
  lm_tail *tail = tail_of(file);
  int failure = (size_t)(offset + size) > tail->start ? flush(tail) : SQLITE_OK;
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
  if (tail->plain)
    tail->file->pMethods = tail->plain;
  lm_release(tail->database);
}

lm_tail *lm_tail_new(lm_database *database, int descriptor) {
  lm_tail *tail = lm_shared_new(sizeof *tail, close_tail);
  if (!tail || !(tail->window = lm_alloc(&tail->shared.arena, WINDOW, 1)) ||
      sqlite3_file_control(database->handle, "main", SQLITE_FCNTL_FILE_POINTER, &tail->file)) {
    lm_release(tail);
    return NULL;
  }
  tail->database = lm_retain(database);
  tail->descriptor = descriptor;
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
