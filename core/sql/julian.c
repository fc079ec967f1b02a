#include "sql/julian.h"

#include "sql/value.h"

#include <math.h>

/* SQLite keeps whole milliseconds, which its float is fine enough to give back. */
static bool read_time(sqlite3_value *value, int64_t *out) {
  const int64_t millisecond = LM_SECOND / 1000, in_a_day = LM_DAY / millisecond;
  if (sqlite3_value_type(value) == SQLITE_FLOAT) {
    *out = llround(sqlite3_value_double(value) * (double)in_a_day) * millisecond - LM_JULIAN_LEAD;
    return true;
  }
  lm_type type = lm_sql_moment(lm_sql_text(value), NULL, out);
  *out *= type == LM_DATE ? LM_DAY : 1;
  return type != LM_TEXT;
}

static void give_day(sqlite3_context *context, int count, sqlite3_value **values) {
  (void)count;
  int64_t time = 0;
  if (read_time(values[0], &time))
    lm_sql_result_scaled(context, (lm_scaled){lm_julian_units(time), LM_JULIAN_PLACES});
}

int lm_sql_add_julian(sqlite3 *connection) {
  return sqlite3_create_function(connection, "lm_julianday", 1, LM_SQL_PURE, NULL, give_day, NULL,
                                 NULL);
}
