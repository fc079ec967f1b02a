#include "base/idle.h"

void *lm_idle_take(lm_idle *idle) {
  pthread_mutex_lock(&idle->lock);
  lm_idler *object = idle->first;
  idle->first = object ? object->next : NULL;
  pthread_mutex_unlock(&idle->lock);
  return object;
}

void lm_idle_put(lm_idle *idle, lm_idler *object) {
  pthread_mutex_lock(&idle->lock);
  object->next = idle->first;
  idle->first = object;
  pthread_mutex_unlock(&idle->lock);
}

void lm_idle_close(lm_idle *idle) {
  for (void *object; (object = lm_idle_take(idle));)
    lm_release(object);
  pthread_mutex_destroy(&idle->lock);
}
