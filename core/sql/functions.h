/* SQL functions that compute with decimals exactly. docs/sql.md lists them. */
#ifndef LM_FUNCTIONS_H
#define LM_FUNCTIONS_H

#include "value/arithmetic.h"

#include <sqlite3.h>

/* By zero, these give null. A remainder has the sign of `a`. */
lm_decimal_operator lm_sql_divide, lm_sql_remainder;

/* These return SQLite's codes. */
int lm_sql_add_functions(sqlite3 *connection);

/* Replaces sum() and avg() by ones that add exactly. A sum is a plain number whenever one holds it,
 * and an average is rounded to one. */
int lm_sql_replace_totals(sqlite3 *connection);

#endif
