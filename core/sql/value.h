/* lm's values in SQLite. Whole numbers and booleans are integers. All others are their spellings,
 * and collations order those: lm_decimal, and "lm_time ZONE" for dates and times. */
#ifndef LM_SQL_VALUE_H
#define LM_SQL_VALUE_H

#include "value/scaled.h"
#include "value/zone.h"

#include <sqlite3.h>

#define LM_DECIMAL_COLLATION "lm_decimal"
#define LM_TIME_COLLATION "lm_time "

enum { LM_SQL_PURE = SQLITE_UTF8 | SQLITE_DETERMINISTIC | SQLITE_INNOCUOUS };

/* A value's text, with no slack after it. */
static inline lm_cell lm_sql_text(sqlite3_value *value) {
  const char *text = (const char *)sqlite3_value_text(value);
  return text ? lm_text(text, (size_t)sqlite3_value_bytes(value)) : lm_text("", 0);
}

/* Reads text, which needs no slack, as a decimal in `room`. Returns NULL or a reason (text.h). */
const char *lm_sql_read_decimal(lm_cell text, lm_decimal_room *room, lm_cell *out);

/* Reads a value that is not null as a decimal in `room`. A float stands for its shortest spelling.
 * Returns NULL or a reason (text.h). */
const char *lm_sql_decimal(sqlite3_value *value, lm_decimal_room *room, lm_cell *out);

/* Fails a call if there is a `reason`, which is about `value` or else about the result. */
bool lm_sql_failed(sqlite3_context *context, sqlite3_value *value, const char *reason);

/* Reads an argument as a decimal. False for null, which the result then is too, and after a
 * failure. */
bool lm_sql_argument(sqlite3_context *context, sqlite3_value *value, lm_decimal_room *room,
                     lm_cell *out);

/* Reads a decimal in one pass, from an integer or plainly written digits, at most 18 of them. */
bool lm_sql_short_decimal(sqlite3_value *value, lm_scaled *out);

/* Reads text, which needs no slack, as a date or else as a time. Gives LM_TEXT if it is neither. */
lm_type lm_sql_moment(lm_cell text, const lm_zone *zone, int64_t *out);

/* Makes a cell the result of a function or a column. */
void lm_sql_result(sqlite3_context *context, lm_type type, lm_cell cell);

/* The same for a number as a decimal. */
void lm_sql_result_scaled(sqlite3_context *context, lm_scaled number);

/* Orders two values that are not null as SQLite does with the collation of a type. */
int lm_sql_compare(lm_type type, sqlite3_value *a, sqlite3_value *b);

/* Appends the type and the collation with which a table declares a column. "" is no zone. */
void lm_sql_declare(sqlite3_str *sql, lm_type type, const char *zone);

static inline bool lm_sql_is_time_collation(const char *name) {
  return strncmp(name, LM_TIME_COLLATION, strlen(LM_TIME_COLLATION)) == 0;
}

/* The zone that such a collation names. With no name it is UTC. */
const lm_zone *lm_sql_zone_of(const char *collation);

/* Returns SQLite's code. */
int lm_sql_add_collations(sqlite3 *connection);

#endif
