/* SQL functions that compute with decimals exactly. docs/sql.md lists them. */
#ifndef LM_FUNCTIONS_H
#define LM_FUNCTIONS_H

#include <sqlite3.h>

/* These return SQLite's codes. */
int lm_sql_add_functions(sqlite3 *connection);

/* Replaces sum() by one that is exact, and that gives a plain number whenever one holds the sum. */
int lm_sql_replace_sum(sqlite3 *connection);

#endif
