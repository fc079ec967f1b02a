#include "sql/engine.h"

#include "export/insert.h"
#include "sql/connection.h"
#include "sql/module.h"
#include "sql/sliding.h"
#include "sql/value.h"

enum { BATCH_BYTES = 1 << 20 };

static bool must_stop(void *context) {
  const lm_engine *engine = context;
  return lm_time_limit_passed(&engine->limit) ||
         (engine->interrupted && engine->interrupted(engine->context));
}

static int on_progress(void *context) {
  return must_stop(context);
}

static lm_status failure(const lm_engine *engine, lm_error *err) {
  sqlite3 *handle = engine->connection->handle;
  LM_TRY(lm_time_limit_check(&engine->limit, err));
  if (sqlite3_errcode(handle) == SQLITE_IOERR)
    return lm_fail(err, LM_EIO, "%s", sqlite3_errmsg(handle));
  return lm_database_failure(engine->connection, err);
}

static int authorize(void *context, int action, const char *first, const char *second,
                     const char *schema, const char *view) {
  (void)schema;
  (void)view;
  if (!((const lm_engine *)context)->confined)
    return SQLITE_OK;
  if (action == SQLITE_FUNCTION)
    return strcmp(second, "fts3_tokenizer") == 0 ? SQLITE_DENY : SQLITE_OK;
  /* SQLite asks for this when it first meets a virtual table, and writes nothing. */
  bool declares = action == SQLITE_UPDATE && strcmp(first, "sqlite_master") == 0;
  bool reads = action == SQLITE_SELECT || action == SQLITE_READ || action == SQLITE_RECURSIVE;
  return reads || declares ? SQLITE_OK : SQLITE_DENY;
}

/* lm_mark(place, rowid, marking, ...): marks a row and is true, or else tells whether it is marked.
 */
static void mark(sqlite3_context *context, int count, sqlite3_value **values) {
  lm_source *source = sqlite3_user_data(context);
  lm_sql_table *table = count >= 3 ? source->tables : NULL;
  while (table && strcmp(table->place, lm_sql_text(values[0]).text) != 0)
    table = table->next;
  if (!table || !table->listed)
    return;
  if (!table->marks &&
      !(table->marks = lm_alloc_zeros(&source->shared.arena, table->rows + 1, 1))) {
    sqlite3_result_error_nomem(context);
    return;
  }
  uint64_t row = (uint64_t)sqlite3_value_int64(values[1]);
  uint8_t *marked = &table->marks[row <= table->rows ? row : 0];
  *marked |= sqlite3_value_int(values[2]) != 0;
  sqlite3_result_int(context, *marked);
}

static void drop_statement(lm_engine *engine) {
  sqlite3_finalize(engine->statement);
  engine->statement = NULL;
  lm_recall_forget(&engine->recall);
}

static void close_engine(void *object) {
  lm_engine *engine = object;
  drop_statement(engine);
  lm_release(engine->connection);
  lm_release(engine->source);
}

lm_status lm_engine_open(lm_database *store, double seconds, lm_engine **out, lm_error *err) {
  lm_engine *engine = *out = lm_shared_new(sizeof *engine, close_engine);
  if (!engine || !(engine->source = lm_source_new(store, false)))
    return lm_no_memory(err);
  engine->limit = lm_time_limit_of(seconds);
  engine->source->stop = must_stop;
  engine->source->context = engine;
  LM_TRY(lm_sql_connect(&engine->connection, err));
  sqlite3 *handle = engine->connection->handle;
  sqlite3_progress_handler(handle, LM_STEPS_BETWEEN_CHECKS, on_progress, engine);
  if (sqlite3_set_authorizer(handle, authorize, engine) ||
      lm_recall_add_functions(handle, &engine->recall) || lm_sliding_add_functions(handle) ||
      sqlite3_create_function(handle, "lm_mark", -1, SQLITE_UTF8, engine->source, mark, NULL, NULL))
    return failure(engine, err);
  return LM_OK;
}

lm_status lm_engine_mount(lm_engine *engine, const char *place, const char *alias, lm_error *err) {
  sqlite3 *handle = engine->connection->handle;
  lm_sql_table *table = lm_source_add(engine->source, place);
  if (!table)
    return lm_no_memory(err);
  bool failed = lm_sql_mount(handle, table, place, "main") ||
                (alias && lm_sql_mount(handle, table, alias, NULL));
  return failed ? failure(engine, err) : LM_OK;
}

lm_status lm_engine_execute(lm_engine *engine, const char *sql, lm_batch *rows, lm_error *err) {
  drop_statement(engine);
  engine->confined = false;
  lm_status status = LM_OK;
  if (rows)
    status = lm_insert(engine->connection, sql, NULL, rows, err);
  else if (sqlite3_exec(engine->connection->handle, sql, NULL, NULL, NULL))
    status = lm_database_failure(engine->connection, err);
  LM_TRY(lm_time_limit_check(&engine->limit, err));
  return status;
}

lm_status lm_engine_prepare(lm_engine *engine, const char *sql, lm_error *err) {
  engine->confined = true;
  drop_statement(engine);
  if (sqlite3_prepare_v2(engine->connection->handle, sql, -1, &engine->statement, NULL))
    return failure(engine, err);
  if (engine->statement && sqlite3_stmt_readonly(engine->statement))
    return LM_OK;
  drop_statement(engine);
  return lm_fail(err, LM_EINPUT, "sql: only a SELECT is allowed");
}

lm_status lm_engine_fetch(lm_engine *engine, const lm_type *types, lm_batch *batch, lm_error *err) {
  size_t width = (size_t)sqlite3_column_count(engine->statement), row = 0, bytes = 0;
  lm_cell **cells = lm_alloc(lm_batch_arena(batch), width + 1, sizeof(lm_cell *));
  for (size_t i = 0; cells && i < width; i++)
    if (!(cells[i] = lm_batch_add(batch, types[i])))
      cells = NULL;
  if (!cells)
    return lm_no_memory(err);
  for (; row < batch->rows && bytes < BATCH_BYTES; row++) {
    int result = sqlite3_step(engine->statement);
    if (result == SQLITE_DONE) {
      drop_statement(engine);
      break;
    }
    if (result != SQLITE_ROW)
      return failure(engine, err);
    for (size_t i = 0; i < width; i++) {
      sqlite3_value *value = sqlite3_column_value(engine->statement, (int)i);
      LM_TRY(lm_sql_cell(value, types[i], i + 1, lm_batch_arena(batch), &cells[i][row], err));
      bytes += cells[i][row].size;
    }
  }
  batch->rows = row;
  return LM_OK;
}
