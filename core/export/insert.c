#include "export/insert.h"

#include "export/doubles.h"
#include "value/decimal.h"
#include "value/print.h"

#include <stdlib.h>

/* Whether SQLite takes text such as "007", "+33" or "1e5" for a number. */
static bool looks_numeric(lm_cell text) {
  char copy[LM_MAX_DECIMAL + 1], *end;
  if (text.size >= sizeof copy)
    return false;
  *(char *)mempcpy(copy, text.text, text.size) = '\0';
  if (strspn(copy, "0123456789+-.eE \t\r\n") < text.size)
    return false;
  (void)strtod(copy, &end);
  return end > copy && !end[strspn(end, " \t\r\n")];
}

static bool would_change(lm_cell text, char affinity) {
  lm_cell number = lm_plain_number(text);
  int64_t whole;
  if (!number.size)
    return looks_numeric(text);
  if (affinity == 'n' && number.size == text.size && lm_decimal_to_bigint(number, &whole))
    return false;
  /* A large float with few digits is turned into the integer that it really is. */
  return !lm_survives_double(number) || (affinity == 'n' && lm_whole_digits(number) > DBL_DIG);
}

static int bind_cell(sqlite3_stmt *statement, int parameter, lm_type type, lm_cell cell,
                     lm_cell printed) {
  if (!printed.size)
    return sqlite3_bind_null(statement, parameter);
  if (type == LM_BIGINT || type == LM_BOOLEAN)
    return sqlite3_bind_int64(statement, parameter, cell.number);
  return sqlite3_bind_text64(statement, parameter, printed.text, printed.size, SQLITE_STATIC,
                             SQLITE_UTF8);
}

static lm_status insert_rows(lm_database *database, sqlite3_stmt *statement, const char *affinities,
                             lm_batch *batch, lm_error *err) {
  size_t width = (size_t)sqlite3_bind_parameter_count(statement);
  for (size_t row = 0; row < batch->rows; row++) {
    for (size_t i = 0; i < width; i++) {
      lm_column column = batch->columns[i];
      lm_cell text;
      if (!lm_printed(lm_batch_arena(batch), column.type, column.cells[row], &text))
        return lm_no_memory(err);
      if (text.size && affinities && affinities[i] != 't' && column.type <= LM_BIGINT &&
          would_change(text, affinities[i]))
        return lm_batch_fault(batch, row, i, "would be changed", err);
      if (bind_cell(statement, (int)i + 1, column.type, column.cells[row], text))
        return lm_database_failure(database, err);
    }
    if (sqlite3_step(statement) != SQLITE_DONE)
      return lm_database_failure(database, err);
    sqlite3_reset(statement);
  }
  return LM_OK;
}

lm_status lm_insert(lm_database *database, const char *sql, const char *affinities, lm_batch *batch,
                    lm_error *err) {
  sqlite3_stmt *statement;
  LM_TRY(lm_database_prepare(database, sql, &statement, err));
  lm_status status = insert_rows(database, statement, affinities, batch, err);
  sqlite3_reset(statement);
  sqlite3_clear_bindings(statement);
  return status;
}
