#include "write/output.h"

#include "base/files.h"
#include "write/disk.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/random.h>
#include <sys/stat.h>
#include <unistd.h>

struct lm_output {
  lm_shared shared;
  const char *name;
  int file;
  bool unread;
  /* The rest is a draft's. */
  int folder;
  const char *target; /* In the folder. */
  char temporary[32]; /* In the folder. */
  bool named;         /* Whether `temporary` exists. */
  bool finished;
  lm_disk disk;
};

static void close_output(void *object) {
  lm_output *output = object;
  if (output->named)
    (void)unlinkat(output->folder, output->temporary, 0);
  (void)lm_disk_wait(&output->disk);
  if (output->file >= 0)
    (void)close(output->file);
  if (output->folder >= 0)
    (void)close(output->folder);
}

static lm_status cannot_write(const lm_output *output, lm_status status, lm_error *err) {
  char reason[128];
  return lm_fail(err, status, "cannot write %s: %s", output->name,
                 strerror_r(errno, reason, sizeof reason));
}

static lm_status new_output(const char *name, lm_output **out, lm_error *err) {
  lm_output *output = *out = lm_shared_new(sizeof *output, close_output);
  if (!output)
    return lm_no_memory(err);
  output->file = output->folder = -1;
  output->name = lm_arena_copy(&output->shared.arena, name, strlen(name));
  return output->name ? LM_OK : lm_no_memory(err);
}

lm_status lm_output_stream(int descriptor, const char *name, lm_output **out, lm_error *err) {
  LM_TRY(new_output(name, out, err));
  (*out)->file = fcntl(descriptor, F_DUPFD_CLOEXEC, 0);
  return (*out)->file >= 0 ? LM_OK : cannot_write(*out, LM_EIO, err);
}

static lm_status open_folder(lm_output *output, const char *path, lm_error *err) {
  const char *target = strrchr(path, '/') + 1;
  const char *folder = lm_arena_copy(&output->shared.arena, path, (size_t)(target - path));
  output->target = lm_arena_copy(&output->shared.arena, target, strlen(target));
  if (!folder || !output->target)
    return lm_no_memory(err);
  output->folder = open(folder, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
  if (output->folder < 0 && errno == ENOENT)
    return lm_fail(err, LM_EINPUT, "cannot write %s: its folder does not exist; make it first",
                   output->name);
  return output->folder >= 0 ? LM_OK : cannot_write(output, LM_EINPUT, err);
}

static lm_status create_draft(lm_output *output, mode_t mode, lm_error *err) {
  unsigned long long salt;
  if (getrandom(&salt, sizeof salt, 0) < 0)
    return cannot_write(output, LM_EIO, err);
  (void)snprintf(output->temporary, sizeof output->temporary, ".lm-%016llx", salt);
  /* An unnamed file gets its name through /proc. Network and FAT file systems have no such files.
   */
  bool nameable = !access("/proc/self/fd", F_OK);
  if (nameable)
    output->file = openat(output->folder, ".", O_TMPFILE | O_RDWR | O_CLOEXEC, mode);
  if (output->file < 0 && (!nameable || errno == EOPNOTSUPP)) {
    int flags = O_CREAT | O_EXCL | O_RDWR | O_CLOEXEC;
    output->file = openat(output->folder, output->temporary, flags, mode);
    output->named = output->file >= 0;
  }
  if (output->file < 0)
    return cannot_write(output, LM_EINPUT, err);
  return lm_disk_open(&output->disk, output->file, &output->shared.arena) ? lm_no_memory(err)
                                                                          : LM_OK;
}

lm_status lm_output_draft(const char *path, const char *name, lm_output **out, lm_error *err) {
  LM_TRY(new_output(name, out, err));
  lm_output *output = *out;
  LM_TRY(open_folder(output, path, err));
  struct stat old;
  if (lstat(path, &old))
    return errno == ENOENT ? create_draft(output, 0666, err) : cannot_write(output, LM_EINPUT, err);
  if (!S_ISREG(old.st_mode))
    return lm_fail(err, LM_EINPUT, "cannot write %s: it is not a regular file; name a file", name);
  if (access(path, W_OK))
    return cannot_write(output, LM_EINPUT, err);
  LM_TRY(create_draft(output, 0600, err));
  /* Only root may give a file away. Where the group cannot be kept either, its rights are not
   * passed on to another. */
  bool same_group =
      !fchown(output->file, old.st_uid, old.st_gid) || !fchown(output->file, (uid_t)-1, old.st_gid);
  if (fchmod(output->file, old.st_mode & (same_group ? 0777 : 0707)))
    return cannot_write(output, LM_EIO, err);
  return LM_OK;
}

lm_status lm_output_write(lm_output *output, const char *bytes, size_t size, lm_error *err) {
  errno = output->target ? lm_disk_write(&output->disk, bytes, size)
                         : lm_write_at(output->file, bytes, size, LM_HERE);
  output->unread |= errno == EPIPE;
  return errno && errno != EPIPE ? cannot_write(output, LM_EIO, err) : LM_OK;
}

lm_status lm_output_finish(lm_output *output, lm_error *err) {
  if (!output->finished && (errno = lm_disk_finish(&output->disk)))
    return cannot_write(output, LM_EIO, err);
  output->finished = true;
  return LM_OK;
}

bool lm_output_unread(const lm_output *output) {
  return output->unread;
}

int lm_output_descriptor(const lm_output *output) {
  return output->file;
}

/* A link cannot replace a file, so an unnamed draft takes its temporary name on the way. */
static bool name_draft(lm_output *output) {
  char self[32];
  (void)snprintf(self, sizeof self, "/proc/self/fd/%d", output->file);
  output->named = output->named ||
                  !linkat(AT_FDCWD, self, output->folder, output->temporary, AT_SYMLINK_FOLLOW);
  return output->named;
}

lm_status lm_output_commit(lm_output *output, lm_error *err) {
  LM_TRY(lm_output_finish(output, err));
  if (!name_draft(output) ||
      renameat(output->folder, output->temporary, output->folder, output->target))
    return cannot_write(output, LM_EIO, err);
  output->named = false;
  return fsync(output->folder) ? cannot_write(output, LM_EIO, err) : LM_OK;
}
