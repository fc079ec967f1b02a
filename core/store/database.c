#include "store/database.h"

#include "store/outline.h"

#include <errno.h>
#include <pthread.h>
#include <xxhash.h>

static sqlite3_stmt **statements(const lm_database *database, size_t *count) {
  *count = database->statements.size / sizeof(sqlite3_stmt *);
  return (sqlite3_stmt **)(void *)database->statements.bytes;
}

static void close_database(void *object) {
  lm_database *database = object;
  size_t count;
  sqlite3_stmt **kept = statements(database, &count);
  for (size_t i = 0; i < count; i++)
    sqlite3_finalize(kept[i]);
  sqlite3_close_v2(database->handle);
}

lm_status lm_database_damaged(const lm_database *database, const char *detail, lm_error *err) {
  return lm_fail(err, LM_EIO, "%s is damaged (%s); restore a copy", database->name, detail);
}

/* `cause` is the system's error, or 0. */
static lm_status refused(const char *name, const char *detail, int cause, lm_error *err) {
  char reason[128];
  if (!cause)
    return lm_fail(err, LM_EIO, "%s: %s", name, detail);
  return lm_fail(err, LM_EIO, "%s: %s (%s)", name, detail,
                 strerror_r(cause, reason, sizeof reason));
}

lm_status lm_database_failure(const lm_database *database, lm_error *err) {
  const char *name = database->name, *detail = sqlite3_errmsg(database->handle);
  int system_error = sqlite3_system_errno(database->handle);
  switch (sqlite3_errcode(database->handle) & 0xFF) {
  case SQLITE_NOMEM:
    return lm_no_memory(err);
  case SQLITE_BUSY:
  case SQLITE_LOCKED:
    return lm_fail(err, LM_EBUSY, "%s is being written by another run; try again when it ends",
                   name);
  case SQLITE_NOTADB:
    return lm_fail(err, LM_EINPUT, "%s is not a SQLite file; name another one", name);
  case SQLITE_CORRUPT:
    /* SQLite reports a read that the disk refused as damage. */
    sqlite3_file_control(database->handle, "main", SQLITE_FCNTL_LAST_ERRNO, &system_error);
    if (system_error == EIO)
      return refused(name, "disk I/O error", EIO, err);
    return lm_database_damaged(database, detail, err);
  case SQLITE_CANTOPEN:
  case SQLITE_IOERR:
    return refused(name, detail, system_error, err);
  case SQLITE_FULL:
  case SQLITE_READONLY:
    return refused(name, detail, 0, err);
  default:
    return lm_fail(err, LM_EINPUT, "%s: %s", name, detail);
  }
}

/* checksum(value...) in SQL. It has 32 bits, so that those of a whole table can be added up. */
static void checksum(sqlite3_context *context, int count, sqlite3_value **values) {
  uint64_t sum = 0;
  for (int i = 0; i < count; i++) {
    int type = sqlite3_value_type(values[i]);
    int64_t number = type == SQLITE_INTEGER ? sqlite3_value_int64(values[i]) : 0;
    const void *bytes = type == SQLITE_INTEGER ? &number : sqlite3_value_blob(values[i]);
    size_t size = type == SQLITE_INTEGER ? sizeof number : (size_t)sqlite3_value_bytes(values[i]);
    if (size && !bytes) {
      sqlite3_result_error_nomem(context);
      return;
    }
    sum = XXH3_64bits_withSeed(bytes, size, sum + (uint64_t)type);
  }
  sqlite3_result_int64(context, (uint32_t)sum);
}

static lm_cell bytes_of(sqlite3_value *value) {
  const char *bytes = sqlite3_value_blob(value);
  return lm_text(bytes, bytes ? (size_t)sqlite3_value_bytes(value) : 0);
}

/* may_start(least, most, start) in SQL. */
static void may_start(sqlite3_context *context, int count, sqlite3_value **values) {
  (void)count;
  sqlite3_result_int(
      context, lm_outline_may_start(bytes_of(values[0]), bytes_of(values[1]), bytes_of(values[2])));
}

/* outline(outline, place) in SQL. */
static void outline(sqlite3_context *context, int count, sqlite3_value **values) {
  (void)count;
  lm_cell item = lm_outline_item(bytes_of(values[0]), (size_t)sqlite3_value_int64(values[1]));
  if (item.size)
    sqlite3_result_blob64(context, item.text, item.size, SQLITE_TRANSIENT);
}

/* To count its memory, SQLite would have all threads take one lock for each allocation. It is too
 * late for this, and so it does nothing, where a host has used SQLite already. */
static void stop_counting(void) {
#ifndef LM_EXTENSION_API_H
  (void)sqlite3_config(SQLITE_CONFIG_MEMSTATUS, 0);
#endif
}

lm_status lm_database_open(const char *path, const char *name, int flags, lm_database **out,
                           lm_error *err) {
  static pthread_once_t once = PTHREAD_ONCE_INIT;
  (void)pthread_once(&once, stop_counting);
  lm_database *database = *out = lm_shared_new(sizeof *database, close_database);
  if (!database || !(database->name = lm_arena_copy(&database->shared.arena, name, strlen(name))))
    return lm_no_memory(err);
  database->statements.arena = &database->shared.arena;
  if (sqlite3_open_v2(path, &database->handle, flags | SQLITE_OPEN_NOMUTEX, NULL) != SQLITE_OK)
    return lm_database_failure(database, err);
  sqlite3_db_config(database->handle, SQLITE_DBCONFIG_DEFENSIVE, 1, NULL);
  sqlite3_db_config(database->handle, SQLITE_DBCONFIG_TRUSTED_SCHEMA, 0, NULL);
  sqlite3_db_config(database->handle, SQLITE_DBCONFIG_DQS_DML, 0, NULL);
  if (sqlite3_create_function(database->handle, "checksum", -1, SQLITE_UTF8 | SQLITE_INNOCUOUS,
                              NULL, checksum, NULL, NULL) ||
      sqlite3_create_function(database->handle, "outline", 2, SQLITE_UTF8, NULL, outline, NULL,
                              NULL) ||
      sqlite3_create_function(database->handle, "may_start", 3, SQLITE_UTF8, NULL, may_start, NULL,
                              NULL))
    return lm_database_failure(database, err);
  return LM_OK;
}

lm_status lm_database_prepare(lm_database *database, const char *sql, sqlite3_stmt **out,
                              lm_error *err) {
  size_t count;
  sqlite3_stmt **kept = statements(database, &count);
  while (count--) {
    *out = kept[count];
    if (strcmp(sqlite3_sql(*out), sql) == 0) {
      sqlite3_reset(*out); /* A Lua error may have cut its last use short. */
      return LM_OK;
    }
  }
  if (!lm_buffer_room(&database->statements, sizeof(sqlite3_stmt *)))
    return lm_no_memory(err);
  if (sqlite3_prepare_v3(database->handle, sql, -1, SQLITE_PREPARE_PERSISTENT, out, NULL) || !*out)
    return lm_database_failure(database, err);
  lm_append(&database->statements, out, sizeof(sqlite3_stmt *));
  return LM_OK;
}

lm_status lm_database_collect(lm_database *database, sqlite3_stmt *statement, lm_batch *batch,
                              lm_error *err) {
  lm_buffer rows = {.arena = lm_batch_arena(batch)};
  int width = sqlite3_column_count(statement), result;
  size_t count = 0;
  for (; (result = sqlite3_step(statement)) == SQLITE_ROW; count++) {
    for (int column = 0; column < width; column++) {
      const char *bytes = sqlite3_column_blob(statement, column);
      size_t size = (size_t)sqlite3_column_bytes(statement, column);
      lm_cell cell = bytes ? lm_text(lm_arena_copy(rows.arena, bytes, size), size) : LM_NULL;
      rows.failed |= size && !cell.text;
      lm_append(&rows, &cell, sizeof cell);
    }
  }
  lm_status status = result == SQLITE_DONE ? LM_OK : lm_database_failure(database, err);
  sqlite3_reset(statement);
  LM_TRY(status);
  lm_batch_restart(batch, count);
  lm_cell **cells = rows.failed ? NULL : lm_batch_add_several(batch, LM_BYTES, (size_t)width);
  if (!cells)
    return lm_no_memory(err);
  const lm_cell *all = (void *)rows.bytes;
  for (size_t at = 0; all && at < count * (size_t)width; at++)
    cells[at % (size_t)width][at / (size_t)width] = all[at];
  return LM_OK;
}
