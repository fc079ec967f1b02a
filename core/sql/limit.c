#include "sql/limit.h"

#include "base/clock.h"

/* Right to a few milliseconds, and several times cheaper to read than lm_seconds. */
static double rough_seconds(void) {
#ifdef CLOCK_MONOTONIC_COARSE
  struct timespec now;
  clock_gettime(CLOCK_MONOTONIC_COARSE, &now);
  return (double)now.tv_sec + (double)now.tv_nsec * 1e-9;
#else
  return lm_seconds();
#endif
}

lm_time_limit lm_time_limit_of(double seconds) {
  return (lm_time_limit){seconds, rough_seconds() + seconds};
}

bool lm_time_limit_passed(const lm_time_limit *limit) {
  return limit->seconds > 0 && rough_seconds() > limit->deadline;
}

lm_status lm_time_limit_check(const lm_time_limit *limit, lm_error *err) {
  if (lm_time_limit_passed(limit))
    return lm_fail(err, LM_EINPUT, "sql: stopped after %g s; ask for less, or allow more time",
                   limit->seconds);
  return LM_OK;
}
