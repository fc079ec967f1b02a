/* A step for those of SQL's functions that are too common to leave to a formula (formula.h). Each
 * gives what SQLite would, or fails. */
#ifndef LM_SQL_SCALARS_H
#define LM_SQL_SCALARS_H

#include "table/step.h"

/* No argument is null, so text of no size is empty. *out is null at first; a function that gives
 * empty text points it somewhere. Returns NULL or a reason (text.h). */
typedef const char *lm_scalar_cell(lm_arena *arena, const lm_cell *arguments, lm_cell *out);

typedef struct {
  const char *name;
  size_t count; /* Of its arguments: one to three. */
  lm_type type;
  lm_scalar_cell *apply;
} lm_scalar_function;

/* lua/meta/sql.lua says what each takes. The last has no name. */
extern const lm_scalar_function lm_scalar_functions[];

/* What becomes of empty text, which SQL has and cells do not. */
typedef enum {
  LM_EMPTY_FAILS,
  LM_EMPTY_IS_NULL,
  LM_EMPTY_IS_MARKED, /* As the one byte LM_EMPTY_MARK, which only such a step may read. */
} lm_emptiness;

enum { LM_EMPTY_MARK = 0xFF };

/* A number's size is 8, so its bytes are never read here. */
static inline lm_cell lm_unmarked(lm_cell cell) {
  cell.size -= cell.size == 1 && (uint8_t)cell.text[0] == LM_EMPTY_MARK;
  return cell;
}

/* How much more text a step may give a batch than it reads. */
enum { LM_MOST_ADDED_BYTES = 4 << 20 };

/* Turns what a function on cells returned into a status. */
LM_MUST_CHECK lm_status lm_sql_check_result(const char *reason, lm_error *err);

/* Adds a column of a function's results. It is null where any argument is. It fails on a batch to
 * whose text it would add megabytes. */
typedef struct {
  lm_step step;
  const lm_scalar_function *function;
  lm_slots slots;
  lm_emptiness emptiness;
} lm_scalar;
lm_step_run lm_scalar_run;

#endif
