#include "read/cursor.h"

#include "read/floats.h"
#include "value/convert.h"
#include "value/print.h"

static void close_cursor(void *object) {
  lm_cursor *cursor = object;
  sqlite3_finalize(cursor->statement);
  lm_release(cursor->database);
}

/* Like SQLite, goes by the first of these words that the declaration holds. */
static lm_type declared_type(const char *declaration) {
  static const struct {
    const char *word;
    lm_type type;
  } words[] = {{"INT", LM_BIGINT},     {"BOOL", LM_BOOLEAN}, {"DATETIME", LM_TIME},
               {"TIMESTAMP", LM_TIME}, {"DATE", LM_DATE},    {"REAL", LM_NUMERIC},
               {"FLOA", LM_NUMERIC},   {"DOUB", LM_NUMERIC}, {"NUM", LM_NUMERIC},
               {"DEC", LM_NUMERIC}};
  for (size_t i = 0; declaration && i < sizeof words / sizeof *words; i++)
    if (strcasestr(declaration, words[i].word))
      return words[i].type;
  return LM_TEXT;
}

lm_status lm_cursor_open(lm_database *database, const char *sql, lm_cursor **out, lm_error *err) {
  lm_cursor *cursor = *out = lm_shared_new(sizeof *cursor, close_cursor);
  if (!cursor)
    return lm_no_memory(err);
  cursor->database = lm_retain(database);
  if (sqlite3_prepare_v2(database->handle, sql, -1, &cursor->statement, &sql))
    return lm_database_failure(database, err);
  sqlite3_stmt *second = NULL;
  bool more = sqlite3_prepare_v2(database->handle, sql, -1, &second, NULL) || second;
  sqlite3_finalize(second);
  cursor->width = (size_t)sqlite3_column_count(cursor->statement);
  if (more || !cursor->width || !sqlite3_stmt_readonly(cursor->statement) ||
      sqlite3_bind_parameter_count(cursor->statement))
    return lm_fail(err, LM_EINPUT, "%s: the query must be one SELECT, with no parameters",
                   database->name);
  cursor->declared = lm_alloc(&cursor->shared.arena, cursor->width, sizeof *cursor->declared);
  if (!cursor->declared)
    return lm_no_memory(err);
  for (size_t i = 0; i < cursor->width; i++)
    cursor->declared[i] = declared_type(sqlite3_column_decltype(cursor->statement, (int)i));
  return LM_OK;
}

/* A blob is spelled as PostgreSQL spells one. */
static char *print_blob(char *to, const unsigned char *bytes, size_t size) {
  *to++ = '\\';
  *to++ = 'x';
  for (size_t i = 0; i < size; i++) {
    *to++ = "0123456789abcdef"[bytes[i] >> 4];
    *to++ = "0123456789abcdef"[bytes[i] & 15];
  }
  return to;
}

/* The value as text in `arena`. Its `text` is NULL without memory. */
static lm_cell spell(sqlite3_value *value, lm_arena *arena) {
  int stored = sqlite3_value_type(value);
  bool number = stored == SQLITE_INTEGER || stored == SQLITE_FLOAT;
  const unsigned char *bytes = number                  ? NULL
                               : stored == SQLITE_TEXT ? sqlite3_value_text(value)
                                                       : sqlite3_value_blob(value);
  size_t size = number ? LM_FLOAT_PRINT : (size_t)sqlite3_value_bytes(value);
  char *text = lm_reserve(arena, stored == SQLITE_BLOB ? 2 * size + 2 : size), *end;
  if (!text || (stored == SQLITE_TEXT && !bytes))
    return LM_NULL;
  if (stored == SQLITE_INTEGER)
    end = lm_print_fixed(text, LM_BIGINT, sqlite3_value_int64(value));
  else if (stored == SQLITE_FLOAT)
    end = lm_print_float(text, sqlite3_value_double(value), 0);
  else
    end = stored == SQLITE_TEXT ? mempcpy(text, bytes, size) : print_blob(text, bytes, size);
  lm_commit(arena, end);
  return lm_text_until(text, end);
}

static bool reads_as(lm_cell text, lm_type type) {
  lm_cell unused;
  return !lm_convert(NULL, NULL, LM_TEXT, text, type, &unused);
}

/* A value has its declared type if it can, and otherwise the one it is stored as. */
static lm_type type_of(int stored, lm_cell text, lm_type declared) {
  if (stored == SQLITE_FLOAT)
    return LM_NUMERIC;
  if (stored == SQLITE_INTEGER) {
    bool flag = declared == LM_BOOLEAN && text.size == 1 && *text.text <= '1';
    return flag || declared == LM_NUMERIC ? declared : LM_BIGINT;
  }
  if (declared == LM_TEXT || reads_as(text, declared))
    return declared;
  return declared == LM_DATE && reads_as(text, LM_TIME) ? LM_TIME : LM_TEXT;
}

static lm_status read_row(lm_cursor *cursor, lm_loose *loose, size_t row, size_t *used,
                          lm_error *err) {
  loose->lines[row] = lm_number(++cursor->rows);
  for (size_t i = 0; i < cursor->width; i++) {
    sqlite3_value *value = sqlite3_column_value(cursor->statement, (int)i);
    int stored = sqlite3_value_type(value);
    if (stored == SQLITE_NULL)
      continue;
    lm_loose_column *column = lm_loose_at(loose, i);
    lm_cell text = spell(value, lm_batch_arena(loose->batch));
    if (!text.text)
      return lm_no_memory(err);
    if (text.size > LM_MAX_CELL)
      return lm_fail(err, LM_EINPUT, "%s:%lld: %s is longer than the 64 MiB that a cell may hold",
                     cursor->database->name, (long long)cursor->rows, column->name.text);
    if (text.size) {
      column->cells[row] = text;
      lm_loose_meet(column, type_of(stored, text, cursor->declared[i]), text);
      *used += text.size;
    }
  }
  return LM_OK;
}

lm_status lm_cursor_read(lm_cursor *cursor, lm_batch *batch, size_t bytes, lm_error *err) {
  lm_loose *loose = lm_loose_start(batch);
  if (!loose)
    return lm_no_memory(err);
  for (size_t i = 0; i < cursor->width; i++) {
    const char *name = sqlite3_column_name(cursor->statement, (int)i);
    name = name ? lm_arena_copy(lm_batch_arena(batch), name, strlen(name)) : NULL;
    if (!name || !lm_loose_add(loose, lm_text(name, strlen(name))))
      return lm_no_memory(err);
  }
  size_t row = 0;
  for (size_t used = 0; row < batch->rows && used < bytes && !cursor->done;) {
    int result = sqlite3_step(cursor->statement);
    cursor->done = result != SQLITE_ROW;
    if (result == SQLITE_ROW)
      LM_TRY(read_row(cursor, loose, row++, &used, err));
    else if (result != SQLITE_DONE)
      return lm_database_failure(cursor->database, err);
  }
  batch->rows = row;
  return LM_OK;
}
