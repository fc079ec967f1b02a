/* Steps that have SQLite compute for each row. Each thread has a connection, to which the batch is
 * the table lm_batch. */
#ifndef LM_SQL_FORMULA_H
#define LM_SQL_FORMULA_H

#include "base/idle.h"
#include "sql/limit.h"
#include "table/step.h"

typedef struct {
  const char *name;
  size_t slot;
  lm_type type;
  const char *zone; /* It is declared as a column of a table in this zone is. If NULL, it is not. */
} lm_formula_input;

/* Adds a column of `type` from a SELECT of one result, which must give the same value for the same
 * inputs. It fails at the time limit, and on a batch whose text it would make far larger than its
 * inputs are. */
typedef struct {
  lm_step step;
  const char *sql;
  size_t count;
  lm_formula_input *inputs;
  lm_type type;
  /* Among a query's results, from 1. With 0 other steps read the column, so it fails on a value
   * that SQLite would not get back from its cell, such as empty text. */
  size_t place;
  lm_time_limit limit;
  lm_idle idle; /* The connections that no thread is using. */
} lm_formula;
lm_step_run lm_formula_run;

/* The same for a SELECT that gives any number of rows for each: its rowid, and then the cells of
 * the columns to add. It also fails on a batch that would have very many rows. */
lm_step_run lm_expansion_run;

/* Makes the step ready to run. It refuses an expression that holds an aggregate. */
LM_MUST_CHECK lm_status lm_formula_open(lm_formula *formula, lm_error *err);

#endif
