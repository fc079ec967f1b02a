/* The system gives memory far more quickly in large pieces than in small ones. But the host of a
 * virtual machine takes large free pieces back, and those are then several times as slow. So work
 * that needs new memory is timed, and done in whichever grain has lately been quicker. */
#ifndef LM_GRAIN_H
#define LM_GRAIN_H

#include <stdatomic.h>
#include <stdbool.h>

/* For one kind of work, always of one size. All zeros has seen none. Threads may share it. */
typedef struct {
  atomic_llong costs[2]; /* Running means, in nanoseconds: of the fine grain, and of the coarse. */
  atomic_uint turns;
} lm_grain;

typedef struct {
  bool is_coarse;
  long long start;
} lm_grain_turn;

/* Call these before and after the work, on its thread. */
lm_grain_turn lm_grain_begin(lm_grain *grain);
void lm_grain_end(lm_grain *grain, lm_grain_turn turn);

#endif
