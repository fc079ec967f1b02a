#include "base/fresh.h"

#include "base/clock.h"
#include "base/pages.h"

#include <pthread.h>
#include <sys/mman.h>

/* Addresses are taken for several pieces at a time, since taking any waits while another thread
 * fills a piece. */
enum { AT_ONCE = 8 };

typedef struct {
  char *start;
  size_t left;
} stock;

/* A huge page is ten times as quick to get as its size in small ones, and quicker to use. But in a
 * virtual machine whose host has taken it back, it is six times as slow. So each is timed, and they
 * are taken while they have saved time on the whole. Small ones earn the right to try again.
 * These are in microseconds. */
enum { SMALL_COST = 700, EARNED = 50, FIRST_CREDIT = 4000, MOST_CREDIT = 12000 };

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static stock small_stock, huge_stock;
static double credit = FIRST_CREDIT;

static char *map_empty(size_t size, bool huge) {
  void *pages = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (pages == MAP_FAILED)
    return NULL;
  if (huge)
    (void)madvise(pages, size, MADV_HUGEPAGE);
  return pages;
}

/* Called with the lock held. */
static char *take_piece(bool huge) {
  stock *own = huge ? &huge_stock : &small_stock;
  if (!own->left && (own->start = map_empty((size_t)AT_ONCE * LM_PIECE, huge)))
    own->left = AT_ONCE;
  return own->left ? own->start + --own->left * LM_PIECE : NULL;
}

/* One piece is soon filled, and so gets all its pages in one call. */
static char *filled_piece(bool may_be_huge) {
  pthread_mutex_lock(&lock);
  bool huge = may_be_huge && credit > 0;
  char *piece = take_piece(huge);
  pthread_mutex_unlock(&lock);
  double start = lm_seconds();
#ifdef MADV_POPULATE_WRITE
  if (piece)
    (void)madvise(piece, LM_PIECE, MADV_POPULATE_WRITE);
#endif
  double gain = huge ? SMALL_COST - (lm_seconds() - start) * 1e6 : EARNED;
  pthread_mutex_lock(&lock);
  credit = credit + gain < MOST_CREDIT ? credit + gain : MOST_CREDIT;
  pthread_mutex_unlock(&lock);
  return piece;
}

void *lm_fresh_pages(size_t size, bool may_be_huge) {
  return size == LM_PIECE ? filled_piece(may_be_huge) : map_empty(size, false);
}
