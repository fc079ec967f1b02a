/* Objects that one thread at a time works with, kept between its turns. */
#ifndef LM_IDLE_H
#define LM_IDLE_H

#include "base/shared.h"

#include <pthread.h>

/* What such an object starts with. */
typedef struct lm_idler lm_idler;
struct lm_idler {
  lm_shared shared;
  lm_idler *next;
};

typedef struct {
  pthread_mutex_t lock;
  lm_idler *first;
} lm_idle;

#define LM_NONE_IDLE ((lm_idle){.lock = PTHREAD_MUTEX_INITIALIZER})

/* An object, which is then the caller's; or NULL. */
void *lm_idle_take(lm_idle *idle);

void lm_idle_put(lm_idle *idle, lm_idler *object);

/* Releases those that are left. */
void lm_idle_close(lm_idle *idle);

#endif
