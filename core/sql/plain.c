#include "sql/plain.h"

#include "read/floats.h"
#include "value/arithmetic.h"

#include <float.h>

bool lm_is_plain(lm_cell decimal) {
  static const char tiny[] = "0.0000"; /* SQLite prints these with an exponent. */
  lm_cell size = lm_decimal_abs(decimal);
  int64_t whole;
  if (size.size >= sizeof tiny && memcmp(size.text, tiny, sizeof tiny - 1) == 0)
    return false;
  return size.size <= DBL_DIG || lm_decimal_digits(size) <= DBL_DIG ||
         lm_decimal_to_bigint(decimal, &whole);
}

void lm_plain_result(sqlite3_context *context, lm_cell decimal) {
  int64_t whole;
  double real;
  if (lm_decimal_to_bigint(decimal, &whole))
    sqlite3_result_int64(context, whole);
  else if (lm_read_float(decimal.text, decimal.size, &real))
    sqlite3_result_double(context, real);
  else
    sqlite3_result_error(context, "a result is too large for a float", -1);
}

static bool is_plain_chunk(const lm_sql_table *table, const lm_sql_chunk *chunk, size_t column) {
  lm_batch *batch = NULL;
  lm_error err;
  bool plain = lm_source_read(table, chunk, column, &batch, &err) == LM_OK;
  for (size_t row = 0; plain && row < chunk->rows; row++) {
    lm_cell cell = batch->columns[batch->width - 1].cells[row];
    plain = !cell.size || lm_is_plain(cell);
  }
  lm_release(batch);
  return plain;
}

void lm_plain_survey(lm_sql_table *table) {
  lm_error err;
  bool readable = lm_source_enter(table, &err) == LM_OK;
  for (size_t column = 0; column < table->width; column++) {
    bool plain = readable && table->columns[column].type == LM_NUMERIC;
    for (size_t i = 0; plain && i < table->chunk_count; i++)
      plain = is_plain_chunk(table, &table->chunks[i], column);
    table->columns[column].plain = plain;
  }
  lm_source_leave(table->source);
}
