/* Julian days as exact decimals, so that whole days between two of them come out whole. */
#ifndef LM_SQL_JULIAN_H
#define LM_SQL_JULIAN_H

#include "value/calendar.h"

#include <sqlite3.h>

enum { LM_JULIAN_PLACES = 10 };

/* From the start of Julian day 0 to that of 1970. */
#define LM_JULIAN_LEAD (INT64_C(2440587) * LM_DAY + LM_DAY / 2)

/* The day of a time, in units of its last place, of which 25 make 216 microseconds. */
static inline int64_t lm_julian_units(int64_t time) {
  return (int64_t)(((uint64_t)(time + LM_JULIAN_LEAD) * 25 + 108) / 216);
}

/* Adds lm_julianday(x), for a date, a time, or the float that julianday() gave. Returns SQLite's
 * code. */
int lm_sql_add_julian(sqlite3 *connection);

#endif
