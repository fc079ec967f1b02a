/* A query's time limit. It never changes, so any thread may ask it. */
#ifndef LM_SQL_LIMIT_H
#define LM_SQL_LIMIT_H

#include "store/database.h"

/* How many of SQLite's instructions may pass between looks at the limit. They are those of about
 * one row, since a single call of a function can take long. */
enum { LM_STEPS_BETWEEN_CHECKS = 10 };

typedef struct {
  double seconds, deadline; /* With 0 seconds there is no limit. */
} lm_time_limit;

/* A limit that starts now. */
lm_time_limit lm_time_limit_of(double seconds);

/* Cheap enough to ask for each row. Once true, it stays so. */
bool lm_time_limit_passed(const lm_time_limit *limit);

/* Fails once the limit has passed. */
LM_MUST_CHECK lm_status lm_time_limit_check(const lm_time_limit *limit, lm_error *err);

#endif
