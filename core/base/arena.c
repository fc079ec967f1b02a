#include "base/arena.h"

#include "base/pages.h"

#include <pthread.h>
#include <stdlib.h>

enum { ALIGNMENT = 16, SIZE_CLASSES = 20, SHELVES = 64, SHELF_BYTES = 6 << 20 };

/* Batches come and go by the thousand. malloc would return their pages to the system each time, so
 * released blocks wait on a shelf, by the power of two that is their size. Each goes back to the
 * thread that took it, whose cache still has it. */
typedef struct {
  _Alignas(64) pthread_mutex_t lock;
  lm_block *spare[SIZE_CLASSES + 1];
  size_t bytes;
} shelf;

struct lm_block {
  _Alignas(ALIGNMENT) lm_block *next;
  size_t size;
  shelf *home;
};

static shelf *own_shelf(void) {
  static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
  static shelf shelves[SHELVES];
  static size_t threads;
  static _Thread_local shelf *own;
  if (!own) {
    pthread_mutex_lock(&lock);
    own = &shelves[threads % SHELVES];
    if (threads++ < SHELVES)
      pthread_mutex_init(&own->lock, NULL);
    pthread_mutex_unlock(&lock);
  }
  return own;
}

static unsigned size_class(size_t size) {
  return 64 - (unsigned)__builtin_clzll(size - 1);
}

static lm_block *take_spare(size_t size) {
  shelf *own = own_shelf();
  pthread_mutex_lock(&own->lock);
  lm_block **list = &own->spare[size_class(size)], *block = *list;
  if (block) {
    *list = block->next;
    own->bytes -= size;
  }
  pthread_mutex_unlock(&own->lock);
  return block;
}

static bool keep_spare(lm_block *block) {
  if (!LM_RECYCLES || block->size > LM_PIECE / 2)
    return false;
  shelf *home = block->home;
  pthread_mutex_lock(&home->lock);
  bool kept = home->bytes + block->size <= SHELF_BYTES;
  if (kept) {
    lm_block **list = &home->spare[size_class(block->size)];
    block->next = *list;
    *list = block;
    home->bytes += block->size;
  }
  pthread_mutex_unlock(&home->lock);
  return kept;
}

static bool is_large(size_t size) {
  return LM_RECYCLES && size > LM_PIECE / 2;
}

static lm_block *new_block(size_t size) {
  lm_block *block = NULL;
  if (is_large(size)) {
    size = (size + LM_PIECE - 1) / LM_PIECE * LM_PIECE;
    block = lm_pages_new(size);
  } else {
    if (LM_RECYCLES) {
      size = (size_t)1 << size_class(size);
      block = take_spare(size);
    }
    block = block ? block : malloc(size);
  }
  if (block)
    *block = (lm_block){.size = size, .home = LM_RECYCLES ? own_shelf() : NULL};
  return block;
}

char *lm_arena_grow(lm_arena *arena, size_t size) {
  if (size > SIZE_MAX / 2)
    return NULL;
  size_t wanted = sizeof(lm_block) + size + LM_SLACK + 1;
  if (LM_RECYCLES)
    wanted = lm_max(wanted, arena->blocks ? lm_min(arena->blocks->size * 4, 256 << 10) : 4096);
  lm_block *block = new_block(wanted);
  if (!block)
    return NULL;
  block->next = arena->blocks;
  arena->blocks = block;
  arena->next = (char *)(block + 1);
  arena->end = (char *)block + block->size - LM_SLACK;
  return arena->next;
}

void *lm_alloc(lm_arena *arena, size_t count, size_t size) {
  size_t bytes;
  if (__builtin_mul_overflow(count, size, &bytes) || bytes > SIZE_MAX / 2)
    return NULL;
  char *start = lm_reserve(arena, bytes + ALIGNMENT);
  if (!start)
    return NULL;
  start += -(uintptr_t)start % ALIGNMENT;
  lm_commit(arena, start + bytes);
  return start;
}

void *lm_alloc_zeros(lm_arena *arena, size_t count, size_t size) {
  void *start = lm_alloc(arena, count, size);
  return start ? memset(start, 0, count * size) : NULL;
}

char *lm_arena_copy(lm_arena *arena, const char *bytes, size_t size) {
  char *copy = lm_reserve(arena, size + 1);
  if (!copy)
    return NULL;
  if (size)
    memcpy(copy, bytes, size);
  copy[size] = '\0';
  lm_commit(arena, copy + size + 1);
  return copy;
}

void lm_arena_free(lm_arena *arena) {
  while (arena->blocks) {
    lm_block *block = arena->blocks;
    arena->blocks = block->next;
    if (keep_spare(block))
      continue;
    if (is_large(block->size))
      lm_pages_free(block, block->size);
    else
      free(block);
  }
  *arena = (lm_arena){0};
}
