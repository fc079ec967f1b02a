/* Decimals as SQLite's own numbers, for hosts whose SQL is not spelled again by type. */
#ifndef LM_PLAIN_H
#define LM_PLAIN_H

#include "sql/source.h"

/* Whether an integer or a float holds a decimal, and is printed as it is. */
bool lm_is_plain(lm_cell decimal);

/* Makes the integer that a decimal is, or else the nearest float, the result. */
void lm_plain_result(sqlite3_context *context, lm_cell decimal);

/* Notes which columns of a described table hold only plain decimals. None does if it is unreadable.
 */
void lm_plain_survey(lm_sql_table *table);

#endif
