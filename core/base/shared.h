/* The head of an object with several owners, on any threads. It brings the object an arena. */
#ifndef LM_SHARED_H
#define LM_SHARED_H

#include "base/buffer.h"

#include <stdatomic.h>

typedef struct lm_shared lm_shared;
struct lm_shared {
  atomic_size_t owners;
  lm_arena arena;
  void (*close)(void *object); /* Releases what is not in the arena. May be NULL. */
};

/* A cleared object of `size` bytes that starts with an lm_shared and has one owner; or NULL. */
void *lm_shared_new(size_t size, void (*close)(void *object));

/* Adds an owner and returns the object. Accepts NULL. */
void *lm_retain(void *object);

/* Drops an owner, and with the last one the object. Accepts NULL. */
void lm_release(void *object);

/* Makes a list an owner of the object. False without memory. */
bool lm_hold(lm_buffer *list, void *object);

/* Drops all that a list holds. */
void lm_release_all(const lm_buffer *list);

#endif
