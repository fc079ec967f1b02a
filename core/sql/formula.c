#include "sql/formula.h"

#include "hook/memo.h"
#include "sql/connection.h"
#include "sql/scalars.h"
#include "sql/value.h"
#include "value/list.h"
#include "value/print.h"

/* Text computed for a batch may take LM_MOST_ADDED_BYTES, and a multiple of what it is made of. */
enum { MOST_GROWTH = 2, MOST_ROWS = 1 << 18 };

/* Only inputs and results up to this size are remembered, so recalled text needs no other bound. */
enum { SHORT = 62 };

/* A connection, its one table and that table's one cursor. */
typedef struct {
  lm_idler head;
  const lm_formula *formula;
  lm_database *connection;
  sqlite3_stmt *statement;
  sqlite3_vtab table;
  sqlite3_vtab_cursor cursor;
  lm_column *columns; /* One for each input. */
  size_t row, rows;   /* The cursor is at the end, or at a row whose result is not remembered. */
  lm_cell *results;
  lm_arena *arena; /* Of the results. */
  lm_memo memo;
  lm_column keys; /* By which the rows' results are remembered, while the memo is on. */
} lm_evaluator;

static lm_evaluator *owner_of(sqlite3_vtab_cursor *cursor) {
  return (lm_evaluator *)(void *)((char *)cursor - offsetof(lm_evaluator, cursor));
}

static int connect_table(sqlite3 *connection, void *evaluator, int count,
                         const char *const *arguments, sqlite3_vtab **out, char **message) {
  (void)count, (void)arguments, (void)message;
  lm_evaluator *self = evaluator;
  sqlite3_str *sql = sqlite3_str_new(connection);
  sqlite3_str_appendall(sql, "CREATE TABLE x(");
  for (size_t i = 0; i < self->formula->count; i++) {
    lm_formula_input input = self->formula->inputs[i];
    sqlite3_str_appendf(sql, "%s ", input.name);
    if (input.zone)
      lm_sql_declare(sql, input.type, input.zone);
    sqlite3_str_appendall(sql, ", ");
  }
  sqlite3_str_appendall(sql, "\"lm unused\")");
  char *text = sqlite3_str_finish(sql);
  int result = text ? sqlite3_declare_vtab(connection, text) : SQLITE_NOMEM;
  sqlite3_free(text);
  *out = &self->table;
  return result;
}

static int best_index(sqlite3_vtab *table, sqlite3_index_info *offer) {
  (void)table, (void)offer;
  return SQLITE_OK;
}

static int disconnect_table(sqlite3_vtab *table) {
  (void)table;
  return SQLITE_OK;
}

static int open_cursor(sqlite3_vtab *table, sqlite3_vtab_cursor **out) {
  *out = &((lm_evaluator *)(void *)((char *)table - offsetof(lm_evaluator, table)))->cursor;
  return SQLITE_OK;
}

static int close_cursor(sqlite3_vtab_cursor *cursor) {
  (void)cursor;
  return SQLITE_OK;
}

static bool has_key(const lm_evaluator *self) {
  return !self->memo.off && self->keys.cells[self->row].size <= SHORT;
}

/* Moves the cursor past the rows whose results are remembered, and gives them those. */
static int pass_known(lm_evaluator *self) {
  lm_column keys = self->keys;
  for (lm_result known; self->row < self->rows; self->results[self->row++] = known.cell)
    if (!has_key(self) ||
        !lm_memo_find(&self->memo, keys.type, keys.cells[self->row], self->arena, &known))
      break;
  return SQLITE_OK;
}

static int filter(sqlite3_vtab_cursor *cursor, int plan, const char *text, int count,
                  sqlite3_value **values) {
  (void)plan, (void)text, (void)count, (void)values;
  return pass_known(owner_of(cursor));
}

static int next(sqlite3_vtab_cursor *cursor) {
  owner_of(cursor)->row++;
  return pass_known(owner_of(cursor));
}

static int at_end(sqlite3_vtab_cursor *cursor) {
  return owner_of(cursor)->row == owner_of(cursor)->rows;
}

static int column(sqlite3_vtab_cursor *cursor, sqlite3_context *context, int number) {
  const lm_evaluator *self = owner_of(cursor);
  if ((size_t)number < self->formula->count)
    lm_sql_result(context, self->columns[number].type, self->columns[number].cells[self->row]);
  return SQLITE_OK;
}

static int rowid(sqlite3_vtab_cursor *cursor, sqlite3_int64 *out) {
  *out = (sqlite3_int64)owner_of(cursor)->row;
  return SQLITE_OK;
}

static void close_evaluator(void *object) {
  lm_evaluator *self = object;
  sqlite3_finalize(self->statement);
  lm_release(self->connection);
  lm_memo_close(&self->memo);
}

static int on_progress(void *evaluator) {
  return lm_time_limit_passed(&((const lm_evaluator *)evaluator)->formula->limit);
}

static lm_status failure(const lm_evaluator *self, lm_error *err) {
  LM_TRY(lm_time_limit_check(&self->formula->limit, err));
  return lm_database_failure(self->connection, err);
}

/* *out is the caller's to release, also on failure. */
static lm_status new_evaluator(const lm_formula *formula, lm_evaluator **out, lm_error *err) {
  static const sqlite3_module module = {.xConnect = connect_table,
                                        .xBestIndex = best_index,
                                        .xDisconnect = disconnect_table,
                                        .xOpen = open_cursor,
                                        .xClose = close_cursor,
                                        .xFilter = filter,
                                        .xNext = next,
                                        .xEof = at_end,
                                        .xColumn = column,
                                        .xRowid = rowid};
  lm_evaluator *self = *out = lm_shared_new(sizeof *self, close_evaluator);
  if (!self ||
      !(self->columns = lm_alloc(&self->head.shared.arena, formula->count, sizeof(lm_column))))
    return lm_no_memory(err);
  self->formula = formula;
  LM_TRY(lm_sql_connect(&self->connection, err));
  sqlite3 *handle = self->connection->handle;
  bool failed = sqlite3_create_module(handle, "lm_batch", &module, self) ||
                sqlite3_prepare_v2(handle, formula->sql, -1, &self->statement, NULL);
  if (formula->limit.seconds > 0)
    sqlite3_progress_handler(handle, LM_STEPS_BETWEEN_CHECKS, on_progress, self);
  return failed ? failure(self, err) : LM_OK;
}

/* Whether lm_sql_result would make `value` of `cell`. */
static bool is_faithful(sqlite3_value *value, int given, lm_type type, lm_cell cell) {
  char spelled[LM_FIXED_PRINT];
  if (given == SQLITE_NULL || !cell.size)
    return given == SQLITE_NULL;
  if (type == LM_BIGINT || type == LM_BOOLEAN)
    return given == SQLITE_INTEGER && sqlite3_value_int64(value) == cell.number;
  if (lm_is_fixed(type))
    cell = lm_text_until(spelled, lm_print_fixed(spelled, type, cell.number));
  lm_cell text = lm_sql_text(value);
  return given == SQLITE_TEXT && text.size == cell.size && !memcmp(text.text, cell.text, cell.size);
}

static lm_status read_result(const lm_evaluator *self, int place, lm_cell *out, lm_error *err) {
  const lm_formula *formula = self->formula;
  sqlite3_value *value = sqlite3_column_value(self->statement, place);
  int given = sqlite3_value_type(value);
  LM_TRY(lm_sql_cell(value, formula->type, formula->place, self->arena, out, err));
  if (!formula->place && !is_faithful(value, given, formula->type, *out))
    return lm_fail(err, LM_EINPUT, "sql: no cell holds a value of %.80s", formula->sql);
  return LM_OK;
}

static size_t input_bytes(const lm_evaluator *self, size_t row) {
  size_t bytes = 0;
  for (size_t i = 0; i < self->formula->count; i++)
    bytes += self->columns[i].cells[row].size;
  return bytes;
}

/* One input is its own key. The keys of others are all made first, since bytes that were just
 * written are slow to read. */
static bool make_keys(lm_evaluator *self) {
  size_t count = self->formula->count;
  self->keys = count == 1 ? self->columns[0] : (lm_column){LM_BYTES, NULL};
  if (count == 1 || self->memo.off)
    return true;
  lm_cell *keys = lm_alloc(self->arena, self->rows, sizeof *keys);
  for (size_t row = 0; keys && row < self->rows; row++) {
    keys[row] = lm_text(NULL, input_bytes(self, row) + count);
    if (keys[row].size > SHORT)
      continue;
    char *start = lm_reserve(self->arena, SHORT), *to = start;
    if (!start)
      return false;
    for (const lm_column *one = self->columns; one < self->columns + count; one++)
      to = lm_put_item(to, lm_is_fixed(one->type), one->cells[row]);
    lm_commit(self->arena, to);
    keys[row] = lm_text_until(start, to);
  }
  return (self->keys.cells = keys) != NULL;
}

static void start_on(lm_evaluator *self, lm_batch *batch) {
  self->arena = lm_batch_arena(batch);
  for (size_t i = 0; i < self->formula->count; i++)
    self->columns[i] = batch->columns[self->formula->inputs[i].slot];
  self->row = 0;
  self->rows = batch->rows;
  sqlite3_reset(self->statement);
}

static lm_status too_much(const lm_formula *formula, lm_error *err) {
  return lm_fail(err, LM_EINPUT, "sql: no batch holds the values of %.80s", formula->sql);
}

static lm_status evaluate(lm_evaluator *self, lm_batch *batch, lm_error *err) {
  const lm_formula *formula = self->formula;
  if (!make_keys(self) || !(self->results = lm_batch_add(batch, formula->type)))
    return lm_no_memory(err);
  size_t bytes = 0, allowed = LM_MOST_ADDED_BYTES;
  int result;
  while ((result = sqlite3_step(self->statement)) == SQLITE_ROW) {
    lm_cell *cell = &self->results[self->row];
    LM_TRY(read_result(self, 0, cell, err));
    bytes += cell->size;
    allowed += MOST_GROWTH * input_bytes(self, self->row);
    if (bytes > allowed && formula->type == LM_TEXT)
      return too_much(formula, err);
    if (has_key(self) && cell->size <= SHORT)
      lm_memo_keep(&self->memo, self->keys.type, self->keys.cells[self->row],
                   (lm_result){.type = formula->type, .cell = *cell});
  }
  return result == SQLITE_DONE ? LM_OK : failure(self, err);
}

/* `cells` lie row by row. */
static lm_status add_expanded(lm_batch *batch, const lm_buffer *rows, const lm_cell *cells,
                              size_t width, lm_error *err) {
  size_t count = rows->size / sizeof(uint32_t);
  LM_TRY(lm_batch_take(batch, (const uint32_t *)(void *)rows->bytes, count, err));
  lm_cell **columns = lm_batch_add_several(batch, LM_TEXT, width);
  if (!columns)
    return lm_no_memory(err);
  for (size_t row = 0; row < count; row++)
    for (size_t i = 0; i < width; i++)
      columns[i][row] = *cells++;
  return LM_OK;
}

static lm_status expand(lm_evaluator *self, lm_batch *batch, lm_error *err) {
  lm_buffer rows = {.arena = self->arena}, cells = rows;
  int width = sqlite3_column_count(self->statement) - 1, result;
  size_t bytes = 0, allowed = LM_MOST_ADDED_BYTES;
  for (size_t row = 0; row < self->rows; row++)
    allowed += MOST_GROWTH * input_bytes(self, row);
  lm_memo_close(&self->memo);
  while ((result = sqlite3_step(self->statement)) == SQLITE_ROW) {
    uint32_t row = (uint32_t)sqlite3_column_int64(self->statement, 0);
    lm_append(&rows, &row, sizeof row);
    for (int place = 1; place <= width; place++) {
      lm_cell cell;
      LM_TRY(read_result(self, place, &cell, err));
      lm_append(&cells, &cell, sizeof cell);
      bytes += cell.size;
    }
    if (bytes > allowed || rows.size > MOST_ROWS * sizeof row)
      return too_much(self->formula, err);
  }
  if (result != SQLITE_DONE)
    return failure(self, err);
  if (rows.failed || cells.failed)
    return lm_no_memory(err);
  return add_expanded(batch, &rows, (const lm_cell *)(void *)cells.bytes, (size_t)width, err);
}

typedef lm_status evaluation(lm_evaluator *self, lm_batch *batch, lm_error *err);

static lm_status run(lm_formula *formula, evaluation *work, lm_batch *batch, lm_error *err) {
  lm_evaluator *evaluator = lm_idle_take(&formula->idle);
  lm_status status = evaluator ? LM_OK : new_evaluator(formula, &evaluator, err);
  if (!status)
    start_on(evaluator, batch);
  if (status || (status = work(evaluator, batch, err))) {
    lm_release(evaluator);
    return status;
  }
  lm_idle_put(&formula->idle, &evaluator->head);
  return LM_OK;
}

lm_status lm_formula_run(lm_step *step, lm_batch *batch, lm_error *err) {
  return run((lm_formula *)step, evaluate, batch, err);
}

lm_status lm_expansion_run(lm_step *step, lm_batch *batch, lm_error *err) {
  return run((lm_formula *)step, expand, batch, err);
}

static void close_formula(lm_step *step) {
  lm_idle_close(&((lm_formula *)step)->idle);
}

/* Only an aggregate makes a row of none. */
lm_status lm_formula_open(lm_formula *formula, lm_error *err) {
  formula->idle = LM_NONE_IDLE;
  formula->step.close = close_formula;
  lm_evaluator *evaluator;
  lm_status status = new_evaluator(formula, &evaluator, err);
  if (evaluator)
    lm_idle_put(&formula->idle, &evaluator->head);
  LM_TRY(status);
  int result = sqlite3_step(evaluator->statement);
  if (result == SQLITE_ROW)
    return lm_fail(err, LM_EINPUT, "sql: %.80s holds an aggregate", formula->sql);
  return result == SQLITE_DONE ? LM_OK : failure(evaluator, err);
}
