/* Those of SQL's functions that compute in floats, for SQLite and as a step. Both give the same.
 * What comes of them is a decimal (rounding.h). */
#ifndef LM_SQL_REALS_H
#define LM_SQL_REALS_H

#include "table/step.h"

#include <sqlite3.h>

/* It has one of the two. NaN stands for null. */
typedef struct {
  const char *name;
  double (*of_one)(double);
  double (*of_two)(double, double);
} lm_real_function;

/* The one with that name and that many arguments, or NULL. */
const lm_real_function *lm_real_function_named(const char *name, size_t count);

/* Adds a column of a function's results. Floats pass from one such step to the next as the bits of
 * bigints. Other operands are decimals. */
typedef struct {
  lm_step step;
  const lm_real_function *function;
  lm_slots slots;
  bool takes_float[2], gives_float;
} lm_real;
lm_step_run lm_real_run;

/* Gives SQLite each function under its name after "lm_real ", to give a float, and lm_real(float)
 * to give the decimal. Returns SQLite's code. */
int lm_sql_add_reals(sqlite3 *connection);

#endif
