#include "sql/module.h"

#include "sql/plain.h"
#include "sql/terms.h"
#include "sql/value.h"

#include <stdlib.h>

typedef struct {
  sqlite3_vtab base;
  lm_sql_table *table;
  lm_arena arena;
  lm_buffer plans; /* Of lm_plan pointers. SQLite knows each by its place here. */
} virtual_table;

typedef struct {
  sqlite3_vtab_cursor base;
  lm_scan_cursor scan;
  lm_arena values;
  lm_batch *columns[];
} cursor;

static int code_of(lm_status status, const lm_error *err, char **message) {
  if (status == LM_OK)
    return SQLITE_OK;
  sqlite3_free(*message);
  *message = sqlite3_mprintf("%s", err->message);
  return status == LM_ENOMEM ? SQLITE_NOMEM : status == LM_EIO ? SQLITE_IOERR : SQLITE_ERROR;
}

static void declare_column(sqlite3_str *sql, const lm_sql_table *table, size_t number) {
  const lm_sql_column *column = &table->columns[number];
  int namesakes = 0;
  for (size_t i = 0; i < number; i++)
    namesakes += sqlite3_stricmp(table->columns[i].name, column->name) == 0;
  sqlite3_str_appendf(sql, namesakes ? "%s\"%w:%d\" " : "%s\"%w\" ", number ? ", " : "",
                      column->name, namesakes);
  if (column->plain)
    sqlite3_str_appendall(sql, "DECIMAL COLLATE " LM_DECIMAL_COLLATION);
  else
    lm_sql_declare(sql, column->type, table->zone_name);
}

static lm_status declare(sqlite3 *connection, lm_sql_table *table, lm_error *err) {
  LM_TRY(lm_source_describe(table, err));
  int most = sqlite3_limit(connection, SQLITE_LIMIT_COLUMN, -1);
  if (table->width > (size_t)most)
    return lm_fail(err, LM_EINPUT, "%s has %zu columns, and SQL reads at most %d; use lm get",
                   table->place, table->width, most);
  if (table->source->follows)
    lm_plain_survey(table);
  sqlite3_str *sql = sqlite3_str_new(connection);
  sqlite3_str_appendall(sql, "CREATE TABLE x(");
  for (size_t i = 0; i < table->width; i++)
    declare_column(sql, table, i);
  sqlite3_str_appendall(sql, ")");
  char *text = sqlite3_str_finish(sql);
  int result = text ? sqlite3_declare_vtab(connection, text) : SQLITE_NOMEM;
  sqlite3_free(text);
  return result ? lm_fail(err, LM_EINPUT, "%s: %s", table->place, sqlite3_errmsg(connection))
                : LM_OK;
}

static int connect_table(sqlite3 *connection, void *table, int count, const char *const *arguments,
                         sqlite3_vtab **out, char **message) {
  (void)count;
  (void)arguments;
  lm_error err;
  int result = code_of(declare(connection, table, &err), &err, message);
  virtual_table *self = result ? NULL : calloc(1, sizeof *self);
  if (!self)
    return result ? result : SQLITE_NOMEM;
  self->table = table;
  self->plans.arena = &self->arena;
  lm_retain(self->table->source);
  *out = &self->base;
  return SQLITE_OK;
}

static int disconnect_table(sqlite3_vtab *base) {
  virtual_table *self = (virtual_table *)base;
  lm_release(self->table->source);
  lm_arena_free(&self->arena);
  free(self);
  return SQLITE_OK;
}

static lm_plan **plans_of(const virtual_table *self) {
  return (lm_plan **)(void *)self->plans.bytes;
}

static bool same_terms(const lm_plan *a, const lm_plan *b) {
  for (size_t i = 0; i < a->count; i++) {
    lm_term x = a->terms[i], y = b->terms[i];
    if (x.column != y.column || x.accepted != y.accepted || x.nulls_meet != y.nulls_meet ||
        x.zone != y.zone)
      return false;
  }
  return a->count == b->count && a->by_rowid == b->by_rowid;
}

static int best_index(sqlite3_vtab *base, sqlite3_index_info *offer) {
  virtual_table *self = (virtual_table *)base;
  lm_plan plan = {0};
  lm_terms_choose(self->table, offer, &plan);
  int count = (int)(self->plans.size / sizeof(lm_plan *));
  for (offer->idxNum = 0; offer->idxNum < count; offer->idxNum++)
    if (same_terms(plans_of(self)[offer->idxNum], &plan))
      return SQLITE_OK;
  lm_plan *kept = lm_alloc(&self->arena, 1, sizeof plan);
  if (!kept)
    return SQLITE_NOMEM;
  *kept = plan;
  lm_append(&self->plans, &kept, sizeof(lm_plan *));
  return self->plans.failed ? SQLITE_NOMEM : SQLITE_OK;
}

static int close_cursor(sqlite3_vtab_cursor *base) {
  cursor *self = (cursor *)base;
  lm_scan_unload(&self->scan);
  lm_source_leave(self->scan.table->source);
  lm_arena_free(&self->values);
  free(self);
  return SQLITE_OK;
}

static int open_cursor(sqlite3_vtab *base, sqlite3_vtab_cursor **out) {
  lm_sql_table *table = ((virtual_table *)base)->table;
  cursor *self = calloc(1, sizeof *self + table->width * sizeof(lm_batch *));
  if (!self)
    return SQLITE_NOMEM;
  self->scan.table = table;
  self->scan.columns = self->columns;
  lm_error err;
  int result = code_of(lm_source_enter(table, &err), &err, &base->zErrMsg);
  if (result)
    close_cursor(&self->base);
  else
    *out = &self->base;
  return result;
}

static int filter(sqlite3_vtab_cursor *base, int plan, const char *unused, int count,
                  sqlite3_value **values) {
  (void)unused;
  (void)count;
  cursor *self = (cursor *)base;
  lm_error err;
  bool possible;
  lm_arena_free(&self->values);
  self->scan.plan = plans_of((virtual_table *)base->pVtab)[plan];
  if (self->scan.plan->by_rowid) {
    lm_scan_seek(&self->scan, sqlite3_value_int64(values[0]));
    return SQLITE_OK;
  }
  self->scan.chunk = self->scan.end = 0;
  lm_status status = lm_terms_bind(&self->scan, values, &self->values, &possible, &err);
  if (status == LM_OK && possible)
    status = lm_scan_start(&self->scan, &err);
  return code_of(status, &err, &base->pVtab->zErrMsg);
}

static int next(sqlite3_vtab_cursor *base) {
  lm_error err;
  return code_of(lm_scan_next(&((cursor *)base)->scan, &err), &err, &base->pVtab->zErrMsg);
}

static int at_end(sqlite3_vtab_cursor *base) {
  const lm_scan_cursor *scan = &((cursor *)base)->scan;
  return scan->chunk == scan->end;
}

static lm_status give_cell(sqlite3_context *context, const lm_sql_column *column, lm_cell cell,
                           lm_error *err) {
  if (!column->plain || !cell.size)
    lm_sql_result(context, column->type, cell);
  else if (lm_is_plain(cell))
    lm_plain_result(context, cell);
  else
    return lm_fail(err, LM_EBUSY, "column %s now has a value that no float holds; connect again",
                   column->name);
  return LM_OK;
}

static int column(sqlite3_vtab_cursor *base, sqlite3_context *context, int number) {
  lm_scan_cursor *scan = &((cursor *)base)->scan;
  const lm_cell *cells;
  lm_error err;
  lm_status status = lm_scan_cells(scan, (size_t)number, &cells, &err);
  if (status == LM_OK)
    status = give_cell(context, &scan->table->columns[number], cells[scan->row], &err);
  return code_of(status, &err, &base->pVtab->zErrMsg);
}

static int rowid(sqlite3_vtab_cursor *base, sqlite3_int64 *out) {
  const lm_scan_cursor *scan = &((cursor *)base)->scan;
  *out = (sqlite3_int64)(scan->table->chunks[scan->chunk].before + scan->row) + 1;
  return SQLITE_OK;
}

static void release_table(void *table) {
  lm_release(((lm_sql_table *)table)->source);
}

int lm_sql_mount(sqlite3 *connection, lm_sql_table *table, const char *name, const char *schema) {
  static const sqlite3_module module = {.xCreate = connect_table,
                                        .xConnect = connect_table,
                                        .xBestIndex = best_index,
                                        .xDisconnect = disconnect_table,
                                        .xDestroy = disconnect_table,
                                        .xOpen = open_cursor,
                                        .xClose = close_cursor,
                                        .xFilter = filter,
                                        .xNext = next,
                                        .xEof = at_end,
                                        .xColumn = column,
                                        .xRowid = rowid};
  lm_retain(table->source);
  int result = sqlite3_create_module_v2(connection, name, &module, table, release_table);
  if (result || !schema)
    return result;
  char *sql = sqlite3_mprintf("CREATE VIRTUAL TABLE %s.\"%w\" USING \"%w\"", schema, name, name);
  result = sql ? sqlite3_exec(connection, sql, NULL, NULL, NULL) : SQLITE_NOMEM;
  sqlite3_free(sql);
  /* A table that cannot be declared says why when it is used. */
  return result == SQLITE_ERROR ? SQLITE_OK : result;
}
