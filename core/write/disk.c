#include "write/disk.h"

#include "base/files.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

/* Direct writes need aligned memory, offsets and sizes. */
enum { PIECE = 15 << 16, PIECES = 4, HUGE_PAGE = 2 << 20 };

/* From huge pages the disk takes them at twice the speed, but a small file would pay more for those
 * than it gains. So this many pieces go through a smaller ring, which lies before the other. */
enum { EARLY = 24, EARLY_PIECES = 2 };

int lm_disk_open(lm_disk *disk, int file, lm_arena *arena) {
  char *memory = lm_alloc(arena, EARLY_PIECES * PIECE + 3 * HUGE_PAGE, 1);
  if (!memory)
    return ENOMEM;
  memory += (size_t)EARLY_PIECES * PIECE;
  *disk = (lm_disk){.file = file,
                    .flusher.file = file,
                    .ring = memory + -(uintptr_t)memory % HUGE_PAGE,
                    .lock = PTHREAD_MUTEX_INITIALIZER,
                    .moved = PTHREAD_COND_INITIALIZER};
  (void)madvise(disk->ring, (size_t)2 * HUGE_PAGE, MADV_HUGEPAGE);
  /* A file system that refuses this is written through the cache. */
  (void)fcntl(file, F_SETFL, O_DIRECT);
  return 0;
}

static size_t ring_size(size_t number) {
  return number < EARLY ? EARLY_PIECES : PIECES;
}

static char *piece_at(const lm_disk *disk, size_t number) {
  char *ring = disk->ring - (number < EARLY ? EARLY_PIECES * PIECE : 0);
  return ring + number % ring_size(number) * PIECE;
}

/* Called with the lock held. Writes the sent pieces that lie in a row, unless a write has failed.
 */
static void write_sent(lm_disk *disk) {
  size_t first = disk->written;
  size_t count = lm_min(disk->sent - first, ring_size(first) - first % ring_size(first));
  int failure = disk->failure;
  pthread_mutex_unlock(&disk->lock);
  failure =
      failure ? failure : lm_write_at(disk->file, piece_at(disk, first), count * PIECE, LM_HERE);
  lm_flusher_grown(&disk->flusher, (first + count) * PIECE);
  pthread_mutex_lock(&disk->lock);
  disk->failure = failure;
  disk->written += count;
  pthread_cond_signal(&disk->moved);
}

static void *keep_writing(void *object) {
  lm_disk *disk = object;
  pthread_mutex_lock(&disk->lock);
  while (disk->written < disk->sent || !disk->ending) {
    if (disk->written < disk->sent)
      write_sent(disk);
    else
      pthread_cond_wait(&disk->moved, &disk->lock);
  }
  pthread_mutex_unlock(&disk->lock);
  return NULL;
}

int lm_disk_wait(lm_disk *disk) {
  if (disk->running) {
    pthread_mutex_lock(&disk->lock);
    disk->ending = true;
    pthread_cond_signal(&disk->moved);
    pthread_mutex_unlock(&disk->lock);
    (void)pthread_join(disk->thread, NULL);
  }
  disk->running = disk->ending = false;
  int unflushed = lm_flusher_wait(&disk->flusher);
  return disk->failure = disk->failure ? disk->failure : unflushed;
}

static int send_piece(lm_disk *disk) {
  disk->running = disk->running || !pthread_create(&disk->thread, NULL, keep_writing, disk);
  disk->filled = 0;
  pthread_mutex_lock(&disk->lock);
  disk->sent++;
  pthread_cond_signal(&disk->moved);
  if (!disk->running)
    write_sent(disk);
  while (disk->sent - disk->written == ring_size(disk->sent))
    pthread_cond_wait(&disk->moved, &disk->lock);
  int failure = disk->failure;
  pthread_mutex_unlock(&disk->lock);
  return failure;
}

int lm_disk_write(lm_disk *disk, const char *bytes, size_t size) {
  int failure = 0;
  while (size && !failure) {
    size_t part = lm_min(size, PIECE - disk->filled);
    memcpy(piece_at(disk, disk->sent) + disk->filled, bytes, part);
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
  int failure = lm_write_at(disk->file, piece_at(disk, disk->sent), disk->filled, LM_HERE);
  disk->filled = 0;
  return failure || !fsync(disk->file) ? failure : errno;
}
