#include "base/grain.h"

#include <time.h>

/* The slower grain has one turn in so many. */
enum { TRIAL = 32 };

/* The thread's own time leaves out its waits for the disk or a core. */
static long long nanoseconds(void) {
  struct timespec now;
  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
  return now.tv_sec * 1000000000LL + now.tv_nsec;
}

static bool coarse_leads(lm_grain *grain) {
  return grain->costs[true] <= grain->costs[false];
}

lm_grain_turn lm_grain_begin(lm_grain *grain) {
  bool is_trial = ++grain->turns % TRIAL == 0;
  return (lm_grain_turn){coarse_leads(grain) != is_trial, nanoseconds()};
}

/* Trials are few, so each counts for more. */
void lm_grain_end(lm_grain *grain, lm_grain_turn turn) {
  long long cost = nanoseconds() - turn.start, mean = grain->costs[turn.is_coarse];
  int turns = !mean ? 1 : turn.is_coarse == coarse_leads(grain) ? 8 : 2;
  grain->costs[turn.is_coarse] = mean + (cost - mean) / turns;
}
