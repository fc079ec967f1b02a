#include "store/unfinished.h"

#include "store/tail.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

struct lm_unfinished {
  lm_shared shared;
  const char *path, *name;
  int file, folder;
  lm_flusher flusher;
  lm_tail *tail;
  bool held; /* Whether `path` is ours to remove. */
};

static void close_unfinished(void *object) {
  lm_unfinished *store = object;
  lm_release(store->tail);
  if (store->held) /* First, since Ctrl-C may not wait for a slow flush. */
    (void)unlink(store->path);
  (void)lm_flusher_wait(&store->flusher);
  if (store->file >= 0)
    (void)close(store->file);
  if (store->folder >= 0)
    (void)close(store->folder);
}

static lm_status cannot_write(const lm_unfinished *store, lm_error *err) {
  char reason[128];
  return lm_fail(err, LM_EIO, "cannot write %s: %s", store->name,
                 strerror_r(errno, reason, sizeof reason));
}

static lm_status hold(lm_unfinished *store, lm_error *err) {
  /* This kind of lock outlasts SQLite's own opening and closing of the file. */
  struct flock first_byte = {.l_type = F_WRLCK, .l_len = 1};
  bool locked = !fcntl(store->file, F_OFD_SETLK, &first_byte);
  if (!locked && errno != EAGAIN && errno != EACCES)
    return cannot_write(store, err);
  /* Its last holder may have renamed or removed it since it was opened. */
  struct stat opened, named;
  store->held = locked && !fstat(store->file, &opened) && !lstat(store->path, &named) &&
                opened.st_ino == named.st_ino;
  if (!store->held)
    return lm_fail(err, LM_EBUSY, "%s is being written by another run; try again when it ends",
                   store->name);
  /* Truncating a file, even an empty one, makes ext4 flush it when it is next closed. */
  if (opened.st_size && ftruncate(store->file, 0))
    return cannot_write(store, err);
  (void)fchmod(store->file, 0600); /* Some file systems have no modes. */
  return LM_OK;
}

lm_status lm_unfinished_open(const char *path, const char *name, lm_unfinished **out,
                             lm_error *err) {
  lm_unfinished *store = *out = lm_shared_new(sizeof *store, close_unfinished);
  if (!store)
    return lm_no_memory(err);
  store->file = store->folder = -1;
  store->name = lm_arena_copy(&store->shared.arena, name, strlen(name));
  store->path = lm_arena_copy(&store->shared.arena, path, strlen(path));
  const char *folder =
      lm_arena_copy(&store->shared.arena, path, (size_t)(strrchr(path, '/') + 1 - path));
  if (!store->name || !store->path || !folder)
    return lm_no_memory(err);
  store->folder = open(folder, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
  if (store->folder < 0 && errno == ENOENT)
    return lm_fail(err, LM_EINPUT, "cannot write %s: its folder does not exist; make it first",
                   name);
  if (store->folder >= 0)
    store->file = open(path, O_RDWR | O_CREAT | O_NOFOLLOW | O_CLOEXEC, 0600);
  store->flusher.file = store->file;
  return store->file >= 0 ? hold(store, err) : cannot_write(store, err);
}

lm_status lm_unfinished_fill(lm_unfinished *store, lm_database *database, lm_error *err) {
  store->tail = store->tail ? store->tail : lm_tail_new(database, &store->flusher);
  return store->tail ? LM_OK : lm_no_memory(err);
}

void lm_unfinished_forget(lm_unfinished *store, bool forgets) {
  if (store->tail)
    lm_tail_forget(store->tail, forgets);
}

lm_status lm_unfinished_place(lm_unfinished *store, const char *target, lm_error *err) {
  lm_release(store->tail);
  store->tail = NULL;
  struct stat written; /* Cutting it to its own size gives back the room that was claimed ahead. */
  if ((errno = lm_flusher_wait(&store->flusher)) || fstat(store->file, &written) ||
      ftruncate(store->file, written.st_size) || fsync(store->file) || rename(store->path, target))
    return cannot_write(store, err);
  store->held = false;
  return fsync(store->folder) ? cannot_write(store, err) : LM_OK;
}
