#include "base/fresh.h"

#include "base/grain.h"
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

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static stock small_stock, huge_stock;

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
static char *filled_piece(bool huge) {
  pthread_mutex_lock(&lock);
  char *piece = take_piece(huge);
  pthread_mutex_unlock(&lock);
#ifdef MADV_POPULATE_WRITE
  if (piece)
    (void)madvise(piece, LM_PIECE, MADV_POPULATE_WRITE);
#endif
  return piece;
}

static char *quickest_piece(void) {
  static lm_grain grain;
  lm_grain_turn turn = lm_grain_begin(&grain);
  char *piece = filled_piece(turn.is_coarse);
  lm_grain_end(&grain, turn);
  return piece;
}

void *lm_fresh_pages(size_t size, bool may_be_huge) {
  if (size != LM_PIECE)
    return map_empty(size, false);
  return may_be_huge ? quickest_piece() : filled_piece(false);
}
