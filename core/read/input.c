#include "read/input.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

lm_status lm_input_fill(lm_input *input, char *to, size_t capacity, size_t *size, lm_error *err) {
  size_t got = 1;
  for (*size = 0; *size < capacity && got; *size += got)
    LM_TRY(input->read(input, to + *size, capacity - *size, &got, err));
  return LM_OK;
}

typedef struct {
  lm_input input;
  const char *name;
  int descriptor;
  struct stat opened;
} file_input;

static lm_status cannot_read(const char *name, lm_error *err) {
  int cause = errno;
  char reason[128];
  lm_status status = cause == ENOENT ? LM_EMISSING : cause == EIO ? LM_EIO : LM_EINPUT;
  return lm_fail(err, status, "cannot read %s: %s", name, strerror_r(cause, reason, sizeof reason));
}

static lm_status check_unchanged(const file_input *file, lm_error *err) {
  struct stat now;
  if (!S_ISREG(file->opened.st_mode))
    return LM_OK;
  if (fstat(file->descriptor, &now))
    return cannot_read(file->name, err);
  /* Unlike the modification time, the change time cannot be set back. */
  if (now.st_size == file->opened.st_size && now.st_ctim.tv_sec == file->opened.st_ctim.tv_sec &&
      now.st_ctim.tv_nsec == file->opened.st_ctim.tv_nsec)
    return LM_OK;
  return lm_fail(err, LM_EBUSY, "%s changed while it was read; run again once it is complete",
                 file->name);
}

static lm_status read_file(lm_input *input, char *to, size_t capacity, size_t *size,
                           lm_error *err) {
  const file_input *file = (const file_input *)input;
  ssize_t got;
  do
    got = read(file->descriptor, to, capacity);
  while (got < 0 && errno == EINTR);
  if (got < 0)
    return cannot_read(file->name, err);
  *size = (size_t)got;
  return check_unchanged(file, err);
}

static void close_file(void *object) {
  const file_input *file = object;
  if (file->descriptor >= 0)
    close(file->descriptor);
}

lm_status lm_input_file(const char *path, const char *name, lm_input **out, lm_error *err) {
  file_input *file = lm_shared_new(sizeof *file, close_file);
  if (!(*out = (lm_input *)file))
    return lm_no_memory(err);
  file->input.read = read_file;
  file->descriptor = strcmp(path, "-") ? open(path, O_RDONLY | O_CLOEXEC)
                                       : fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0);
  if (file->descriptor < 0 || fstat(file->descriptor, &file->opened))
    return cannot_read(name, err);
  file->name = lm_arena_copy(&file->input.shared.arena, name, strlen(name));
  return file->name ? LM_OK : lm_no_memory(err);
}
