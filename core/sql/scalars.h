/* A step for those of SQL's functions that are too common to leave to a formula (formula.h). Each
 * gives what SQLite would, or fails, as it does for a value that no cell holds. */
#ifndef LM_SQL_SCALARS_H
#define LM_SQL_SCALARS_H

#include "table/step.h"

enum { LM_MOST_ARGUMENTS = 3 };

/* No argument is null. Returns NULL or a reason (text.h). */
typedef const char *lm_scalar_cell(lm_arena *arena, const lm_cell *arguments, lm_cell *out);

typedef struct {
  const char *name;
  size_t count; /* Of its arguments. */
  lm_type type;
  lm_scalar_cell *apply;
} lm_scalar_function;

/* lua/meta/sql.lua says what each takes. The last has no name. */
extern const lm_scalar_function lm_scalar_functions[];

/* Adds a column of a function's results. It is null where any argument is. */
typedef struct {
  lm_step step;
  const lm_scalar_function *function;
  lm_slots slots;
} lm_scalar;
lm_step_run lm_scalar_run;

#endif
