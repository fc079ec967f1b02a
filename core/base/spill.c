#include "base/spill.h"

#include "base/files.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

const char *lm_spill_folder(void) {
  const char *named = secure_getenv("TMPDIR");
  return named && *named ? named : "/var/tmp";
}

static lm_status failure(lm_error *err) {
  char reason[128];
  return lm_fail(err, LM_EIO, "cannot use a temporary file in %s: %s; TMPDIR names another folder",
                 lm_spill_folder(), strerror_r(errno, reason, sizeof reason));
}

static void close_spill(void *object) {
  const lm_spill *spill = object;
  if (spill->file >= 0)
    close(spill->file);
}

lm_status lm_spill_open(lm_spill **out, lm_error *err) {
  lm_spill *spill = *out = lm_shared_new(sizeof *spill, close_spill);
  if (!spill)
    return lm_no_memory(err);
  char path[PATH_MAX];
  (void)snprintf(path, sizeof path, "%s/lm-XXXXXX", lm_spill_folder());
  spill->file = mkostemp(path, O_CLOEXEC);
  return spill->file < 0 || unlink(path) ? failure(err) : LM_OK;
}

lm_status lm_spill_append(lm_spill *spill, const char *bytes, size_t size, lm_error *err) {
  if ((errno = lm_write_at(spill->file, bytes, size, spill->size)))
    return failure(err);
  spill->size += size;
  return LM_OK;
}

lm_status lm_spill_read(const lm_spill *spill, size_t start, char *to, size_t size, lm_error *err) {
  for (size_t got = 0; got < size;) {
    errno = EIO;
    ssize_t done = pread(spill->file, to + got, size - got, (off_t)(start + got));
    if (done <= 0)
      return failure(err);
    got += (size_t)done;
  }
  return LM_OK;
}

void lm_spill_forget(const lm_spill *spill, size_t start, size_t size) {
  (void)fallocate(spill->file, FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE, (off_t)start,
                  (off_t)size);
}
