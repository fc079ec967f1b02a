/* The loadable extension: it mounts the tables of the store that its connection has open. */
#include "sql/extension/api.h"

#include "sql/functions.h"
#include "sql/module.h"
#include "sql/value.h"

SQLITE_EXTENSION_INIT1

enum { OLDEST_SQLITE = 3038000, WAIT_MS = 5000 };

static lm_status expect_store(lm_database *store, lm_error *err) {
  sqlite3_stmt *marks;
  LM_TRY(lm_database_prepare(store, "SELECT * FROM pragma_application_id, pragma_user_version",
                             &marks, err));
  if (sqlite3_step(marks) != SQLITE_ROW)
    return lm_database_failure(store, err);
  int id = sqlite3_column_int(marks, 0), format = sqlite3_column_int(marks, 1);
  sqlite3_reset(marks);
  if (id != LM_APPLICATION_ID)
    return lm_fail(err, LM_EINPUT,
                   "this database is not a store of lm; open one, as in sqlite3 lm.db");
  if (format != LM_STORE_FORMAT)
    return lm_fail(err, LM_EBUSY,
                   "this store has format %d, and this extension reads format %d; load that of the "
                   "lm that wrote it",
                   format, LM_STORE_FORMAT);
  return LM_OK;
}

static lm_status mount_all(sqlite3 *host, lm_source *source, lm_error *err) {
  sqlite3_stmt *places;
  LM_TRY(lm_database_prepare(
      source->store, "SELECT place FROM nodes WHERE state -> 'table' NOT NULL", &places, err));
  int result;
  while ((result = sqlite3_step(places)) == SQLITE_ROW) {
    lm_sql_table *table = lm_source_add(source, lm_sql_text(sqlite3_column_value(places, 0)).text);
    if (!table)
      return lm_no_memory(err);
    if (lm_sql_mount(host, table, table->place, "temp"))
      return lm_fail(err, LM_EIO, "%s", sqlite3_errmsg(host));
  }
  return result == SQLITE_DONE ? LM_OK : lm_database_failure(source->store, err);
}

static lm_status load(sqlite3 *host, lm_database **store, lm_source **source, lm_error *err) {
  if (sqlite3_libversion_number() < OLDEST_SQLITE)
    return lm_fail(err, LM_EINPUT, "lm needs SQLite 3.38 or later");
  const char *path = sqlite3_db_filename(host, "main");
  LM_TRY(lm_database_open(path, path, SQLITE_OPEN_READONLY, store, err));
  sqlite3_busy_timeout((*store)->handle, WAIT_MS);
  LM_TRY(expect_store(*store, err));
  if (!(*source = lm_source_new(*store, true)))
    return lm_no_memory(err);
  LM_TRY(lm_source_check(*source, err));
  if (lm_sql_add_collations(host) || lm_sql_add_functions(host) || lm_sql_replace_totals(host))
    return lm_fail(err, LM_EIO, "%s", sqlite3_errmsg(host));
  return mount_all(host, *source, err);
}

int sqlite3_extension_init(sqlite3 *host, char **message, const sqlite3_api_routines *api) {
  SQLITE_EXTENSION_INIT2(api)
  lm_database *store = NULL;
  lm_source *source = NULL;
  lm_error err;
  lm_status status = load(host, &store, &source, &err);
  lm_release(source);
  lm_release(store);
  if (status)
    *message = sqlite3_mprintf("%s", err.message);
  return status ? SQLITE_ERROR : SQLITE_OK;
}
