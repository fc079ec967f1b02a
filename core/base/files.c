#include "base/files.h"

#include <errno.h>
#include <unistd.h>

int lm_write_at(int file, const char *bytes, size_t size, size_t offset) {
  for (size_t done = 0; done < size;) {
    ssize_t more = offset == LM_HERE
                       ? write(file, bytes + done, size - done)
                       : pwrite64(file, bytes + done, size - done, (off64_t)(offset + done));
    if (more < 0)
      return errno;
    done += (size_t)more;
  }
  return 0;
}
