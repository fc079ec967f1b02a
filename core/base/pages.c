#include "base/pages.h"

#include "base/fresh.h"
#include "base/pool.h"
#include "base/spill.h"

#include <fcntl.h>
#include <poll.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

typedef struct mapping {
  struct mapping *next;
  void *pages;
  size_t size;
} mapping;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static size_t budget = SIZE_MAX, share = SIZE_MAX, in_memory;
static mapping *in_files;
static bool watched;

/* Huge pages and the sweeping thread pay from LITTLE bytes on. They hold some memory idle, so they
 * are used only while PLENTY times as much would fit. */
enum { LITTLE = 16 * LM_PIECE, PLENTY = 4 };

/* Mapping a piece costs more than filling it, so a few that were freed wait to be used again. They
 * count as in memory. */
enum { SPARES = 6, SPARE_SHARE = 32 };
static mapping spares[SPARES];
static size_t spare_count, spare_bytes;

/* Giving memory back takes a quarter of the time of getting it. While there is plenty, a thread
 * does that beside the next piece of work. Each mapping lies at the start of its own pages. */
static mapping *unwanted;
static bool sweeping;

void lm_pages_limit(size_t whole, size_t part) {
  pthread_mutex_lock(&lock);
  budget = whole;
  share = part;
  pthread_mutex_unlock(&lock);
}

/* The file's room is claimed first, so that a full disk shows here and not as a signal later. */
static void *map_file(size_t size) {
  lm_spill *spill;
  lm_error ignored;
  void *pages = MAP_FAILED;
  if (lm_spill_open(&spill, &ignored) == LM_OK && !posix_fallocate(spill->file, 0, (off_t)size))
    pages = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED, spill->file, 0);
  lm_release(spill);
  if (pages == MAP_FAILED)
    return NULL;
  /* Else the system caches the file in large pieces, and goes over a whole one for each fault. */
  (void)madvise(pages, size, MADV_RANDOM);
  return pages;
}

static size_t resident_bytes(void) {
  char text[128] = "", *second;
  int file = open("/proc/self/statm", O_RDONLY | O_CLOEXEC);
  if (file < 0)
    return 0;
  ssize_t size = read(file, text, sizeof text - 1);
  close(file);
  (void)strtoull(text, &second, 10);
  return size > 0 ? strtoull(second, NULL, 10) * (size_t)getpagesize() : 0;
}

/* Dropping a file's pages loses nothing: the next use of one reads it back. */
static void *watch(void *unused) {
  for (bool going = true; going;) {
    (void)poll(NULL, 0, 1);
    size_t resident = resident_bytes();
    pthread_mutex_lock(&lock);
    for (const mapping *one = in_files; one && resident > budget; one = one->next)
      (void)madvise(one->pages, one->size, MADV_DONTNEED);
    going = watched = in_files != NULL;
    pthread_mutex_unlock(&lock);
  }
  return unused;
}

static void *new_in_file(size_t size) {
  mapping *made = malloc(sizeof *made);
  void *pages = made ? map_file(size) : NULL;
  if (!pages) {
    free(made);
    return NULL;
  }
  pthread_mutex_lock(&lock);
  *made = (mapping){in_files, pages, size};
  in_files = made;
  watched = watched || lm_start_thread(watch);
  pthread_mutex_unlock(&lock);
  return pages;
}

/* These two are called with the lock held. */
static void *take_spare(size_t size) {
  for (size_t i = spare_count; i--;) {
    void *pages = spares[i].pages;
    if (spares[i].size == size) {
      spares[i] = spares[--spare_count];
      spare_bytes -= size;
      return pages;
    }
  }
  return NULL;
}

static bool can_spare(size_t size) {
  return size <= (size_t)2 * LM_PIECE && spare_count < SPARES &&
         spare_bytes + size <= share / SPARE_SHARE;
}

static void *new_in_memory(size_t size, bool *fits) {
  pthread_mutex_lock(&lock);
  *fits = in_memory + size <= share;
  in_memory += *fits ? size : 0;
  bool may_be_huge = in_memory >= LITTLE && in_memory <= share / PLENTY;
  pthread_mutex_unlock(&lock);
  void *pages = *fits ? lm_fresh_pages(size, may_be_huge) : NULL;
  if (*fits && !pages) {
    pthread_mutex_lock(&lock);
    in_memory -= size;
    pthread_mutex_unlock(&lock);
  }
  return pages;
}

void *lm_pages_new(size_t size) {
  pthread_mutex_lock(&lock);
  void *pages = take_spare(size);
  pthread_mutex_unlock(&lock);
  bool fits = true;
  pages = pages ? pages : new_in_memory(size, &fits);
  return fits ? pages : new_in_file(size);
}

static void *sweep(void *unused) {
  for (bool going = true; going;) {
    pthread_mutex_lock(&lock);
    mapping *one = unwanted;
    unwanted = one ? one->next : NULL;
    going = sweeping = one != NULL;
    pthread_mutex_unlock(&lock);
    if (one)
      munmap(one, one->size);
  }
  return unused;
}

/* Called with the lock held. */
static bool leave_to_sweep(mapping *pages, size_t size) {
  if (in_memory < LITTLE && !sweeping)
    return false;
  if (in_memory + size > share / PLENTY || !(sweeping = sweeping || lm_start_thread(sweep)))
    return false;
  *pages = (mapping){.next = unwanted, .size = size};
  unwanted = pages;
  return true;
}

void lm_pages_free(void *pages, size_t size) {
  pthread_mutex_lock(&lock);
  mapping **link = &in_files;
  while (*link && (*link)->pages != pages)
    link = &(*link)->next;
  mapping *found = *link;
  bool spared = !found && can_spare(size), left = false;
  if (found) {
    *link = found->next;
  } else if (spared) {
    spares[spare_count++] = (mapping){.pages = pages, .size = size};
    spare_bytes += size;
  } else {
    in_memory -= size;
    left = leave_to_sweep(pages, size);
  }
  pthread_mutex_unlock(&lock);
  free(found);
  if (!spared && !left)
    munmap(pages, size);
}
