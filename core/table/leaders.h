/* Steps that thin out rows of which only the first few, in some order, are wanted. Which others
 * they let through depends on the threads, so a sort and a cut must follow. */
#ifndef LM_LEADERS_H
#define LM_LEADERS_H

#include "table/step.h"

#include <pthread.h>

typedef struct lm_leader lm_leader;

/* One column of an order. */
typedef struct {
  size_t slot;
  bool falling, nulls_first;
} lm_ordering;

/* Drops the rows that the first column of the order puts behind all the leaders so far, and so
 * spares them their keys. */
typedef struct {
  lm_step step;
  lm_ordering first;
  pthread_mutex_t lock;
  lm_leader **heap; /* The last in order is on top. */
  size_t count, wanted;
  lm_type type; /* Of their first column. */
} lm_screen;
lm_step_run lm_screen_run;

/* Makes the step ready to run. At least one row is wanted. */
LM_MUST_CHECK lm_status lm_screen_open(lm_screen *screen, size_t wanted, lm_error *err);

/* A leader's key, and its cell in the first column. */
typedef struct {
  lm_cell key, first;
  lm_type type;
} lm_standing;

/* Copies the last leader so far. Its key is null while there are too few. */
LM_MUST_CHECK lm_status lm_screen_last(lm_screen *screen, lm_arena *arena, lm_standing *out,
                                       lm_error *err);

/* Tells the screen, which is `step.uses`, of new leaders, and drops the rows behind them all. */
typedef struct {
  lm_step step;
  size_t key;
} lm_leaders;
lm_step_run lm_leaders_run;

/* Adds a column of text that is null where a slot is not. Sorted by that, its nulls come first. */
typedef struct {
  lm_step step;
  size_t slot;
} lm_absent;
lm_step_run lm_absent_run;

#endif
