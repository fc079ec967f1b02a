/* The loadable extension: it mounts the tables of the store that its connection has open. */
#include "sql/extension/api.h"

#include "sql/functions.h"
#include "sql/module.h"
#include "sql/value.h"

SQLITE_EXTENSION_INIT1

enum { OLDEST_SQLITE = 3038000, WAIT_MS = 5000 };

/* The numbers are those of lua/lm/store/format.lua. */
static const char IS_STORE[] = "SELECT 1 FROM pragma_application_id, pragma_user_version "
                               "WHERE application_id = 0x6C6D6462 AND user_version = 1";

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
  sqlite3_stmt *is_store;
  LM_TRY(lm_database_open(path, path, SQLITE_OPEN_READONLY, store, err));
  sqlite3_busy_timeout((*store)->handle, WAIT_MS);
  LM_TRY(lm_database_prepare(*store, IS_STORE, &is_store, err));
  if (sqlite3_step(is_store) != SQLITE_ROW)
    return lm_fail(err, LM_EINPUT,
                   "this database is not a store of lm; open one, as in sqlite3 lm.db");
  sqlite3_reset(is_store);
  if (!(*source = lm_source_new(*store, true)))
    return lm_no_memory(err);
  if (lm_sql_add_collations(host) || lm_sql_add_functions(host) || lm_sql_replace_sum(host))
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
