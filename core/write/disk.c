#include "write/disk.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

/* Direct writes need aligned memory, offsets and sizes. Both pieces fit in 2 MiB. */
enum { ALIGNMENT = 64 << 10, PIECE = 15 * ALIGNMENT };

int lm_write_all(int file, const char *bytes, size_t size) {
  while (size) {
    ssize_t done = write(file, bytes, size);
    if (done < 0)
      return errno;
    bytes += done;
    size -= (size_t)done;
  }
  return 0;
}

int lm_disk_open(lm_disk *disk, int file, lm_arena *arena) {
  char *memory = lm_alloc(arena, 2 * PIECE + ALIGNMENT, 1);
  if (!memory)
    return ENOMEM;
  disk->file = file;
  disk->filling = memory + -(uintptr_t)memory % ALIGNMENT;
  disk->leaving = disk->filling + PIECE;
  /* A file system that refuses this is written through the cache. */
  (void)fcntl(file, F_SETFL, O_DIRECT);
  return 0;
}

static void *write_leaving(void *object) {
  lm_disk *disk = object;
  disk->failure = lm_write_all(disk->file, disk->leaving, PIECE);
  return NULL;
}

int lm_disk_wait(lm_disk *disk) {
  if (disk->busy)
    (void)pthread_join(disk->thread, NULL);
  disk->busy = false;
  return disk->failure;
}

static int send_piece(lm_disk *disk) {
  if (lm_disk_wait(disk))
    return disk->failure;
  char *full = disk->filling;
  disk->filling = disk->leaving;
  disk->leaving = full;
  disk->filled = 0;
  disk->busy = !pthread_create(&disk->thread, NULL, write_leaving, disk);
  if (!disk->busy)
    write_leaving(disk);
  return 0;
}

int lm_disk_write(lm_disk *disk, const char *bytes, size_t size) {
  int failure = 0;
  while (size && !failure) {
    size_t part = lm_min(size, PIECE - disk->filled);
    memcpy(disk->filling + disk->filled, bytes, part);
    disk->filled += part;
    bytes += part;
    size -= part;
    failure = disk->filled == PIECE ? send_piece(disk) : 0;
  }
  return failure;
}

int lm_disk_finish(lm_disk *disk) {
  if (lm_disk_wait(disk))
    return disk->failure;
  /* The last piece has any size, so it cannot go directly. */
  if (fcntl(disk->file, F_SETFL, 0))
    return errno;
  int failure = lm_write_all(disk->file, disk->filling, disk->filled);
  disk->filled = 0;
  return failure || !fsync(disk->file) ? failure : errno;
}
