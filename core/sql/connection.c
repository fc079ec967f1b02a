#include "sql/connection.h"

#include "sql/functions.h"
#include "sql/julian.h"
#include "sql/reals.h"
#include "sql/value.h"
#include "value/convert.h"
#include "value/letters.h"

/* Copies a value's text into `arena`. Returns NULL or a reason (text.h). */
static const char *read_text(sqlite3_value *value, lm_arena *arena, lm_cell *out) {
  lm_cell text = lm_sql_text(value);
  if (!(text.text = lm_arena_copy(arena, text.text, text.size)))
    return lm_out_of_memory;
  return lm_text_normalize(arena, text, out);
}

/* SQLite's own upper() and lower() know only ASCII. */
static void change_case(sqlite3_context *context, int count, sqlite3_value **values) {
  (void)count;
  lm_rewrite *rewrite = sqlite3_user_data(context) ? lm_upper : lm_lower;
  lm_arena arena = {0};
  lm_cell text;
  const char *reason = read_text(values[0], &arena, &text);
  if (reason || (text.size && rewrite(&arena, text, &text)))
    sqlite3_result_error(context, reason == lm_not_utf8 ? "text is not UTF-8" : "out of memory",
                         -1);
  else if (text.size)
    lm_sql_result(context, LM_TEXT, text);
  else
    sqlite3_result_value(context, values[0]);
  lm_arena_free(&arena);
}

lm_status lm_sql_connect(lm_database **out, lm_error *err) {
  LM_TRY(lm_database_open(":memory:", "sql", SQLITE_OPEN_READWRITE, out, err));
  sqlite3 *handle = (*out)->handle;
  sqlite3_limit(handle, SQLITE_LIMIT_ATTACHED, 0);
  sqlite3_limit(handle, SQLITE_LIMIT_LENGTH, 2 * LM_MAX_CELL);
  int pure = SQLITE_UTF8 | SQLITE_DETERMINISTIC;
  if (lm_sql_add_collations(handle) || lm_sql_add_functions(handle) || lm_sql_add_reals(handle) ||
      lm_sql_add_julian(handle) ||
      sqlite3_create_function(handle, "upper", 1, pure, handle, change_case, NULL, NULL) ||
      sqlite3_create_function(handle, "lower", 1, pure, NULL, change_case, NULL, NULL))
    return lm_database_failure(*out, err);
  return LM_OK;
}

static const char *read_cell(sqlite3_value *value, lm_type type, lm_arena *arena, lm_cell *out) {
  lm_decimal_room room;
  int given = sqlite3_value_type(value);
  *out = LM_NULL;
  if (given == SQLITE_NULL)
    return NULL;
  if (given == SQLITE_BLOB)
    return "is a blob; use hex()";
  if (given == SQLITE_INTEGER && (type == LM_BIGINT || type == LM_BOOLEAN)) {
    *out = lm_number(type == LM_BIGINT ? sqlite3_value_int64(value) : !!sqlite3_value_int64(value));
    return NULL;
  }
  bool is_decimal = given == SQLITE_FLOAT || type == LM_NUMERIC;
  const char *reason =
      is_decimal ? lm_sql_decimal(value, &room, out) : read_text(value, arena, out);
  if (!reason && is_decimal && !(out->text = lm_arena_copy(arena, out->text, out->size)))
    return lm_out_of_memory;
  return reason || !out->size || !lm_is_fixed(type)
             ? reason
             : lm_convert(arena, NULL, LM_TEXT, *out, type, out);
}

lm_status lm_sql_cell(sqlite3_value *value, lm_type type, size_t place, lm_arena *arena,
                      lm_cell *out, lm_error *err) {
  const char *reason = read_cell(value, type, arena, out);
  if (reason == lm_out_of_memory)
    return lm_no_memory(err);
  return reason ? lm_fail(err, LM_EINPUT, "sql: a value in column %zu %s", place, reason) : LM_OK;
}
