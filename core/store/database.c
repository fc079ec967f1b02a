#include "store/database.h"

#include "store/chunk.h"

#include <errno.h>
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

lm_status lm_database_open(const char *path, const char *name, int flags, lm_database **out,
                           lm_error *err) {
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
                              NULL, checksum, NULL, NULL))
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

/* Reads the part of a range that the blob has. The decoder finds out if that is too little. */
static int read_range(sqlite3_blob *blob, char *chunk, size_t start, size_t end) {
  end = lm_min(end, (size_t)sqlite3_blob_bytes(blob));
  return start < end ? sqlite3_blob_read(blob, chunk + start, (int)(end - start), (int)start) : 0;
}

static int read_columns(sqlite3_blob *blob, char *chunk, size_t size, lm_slots columns) {
  lm_chunk_head head = {0};
  int failure = read_range(blob, (char *)&head, 0, sizeof head);
  size_t end = lm_chunk_directory_size(head.width), start = end;
  if (failure || (failure = read_range(blob, chunk, 0, end)) || end > size)
    return failure;
  for (size_t i = 0; i < columns.count && !failure; i++) {
    if (columns.at[i] >= head.width)
      continue;
    lm_chunk_entry entry;
    memcpy(&entry, chunk + lm_chunk_directory_size(columns.at[i]), sizeof entry);
    if (i && columns.at[i] == columns.at[i - 1])
      continue;
    if (entry.start != end) {
      failure = read_range(blob, chunk, start, end);
      start = entry.start;
    }
    end = (size_t)entry.start + entry.size;
  }
  return failure ? failure : read_range(blob, chunk, start, end);
}

typedef struct {
  const char *name;
  const char
      *finder; /* A row repeats its id, so that a damaged id cannot pass it off as another. */
} chunk_table;

static const chunk_table bodies = {"bodies", "SELECT 1 FROM bodies WHERE id = ?1 AND twin = ?1"},
                         patches = {"patches",
                                    "SELECT 1 FROM patches WHERE body = ?1 AND twin = ?1"};

static lm_status expect_row(lm_database *database, chunk_table table, int64_t row, lm_error *err) {
  sqlite3_stmt *finder;
  LM_TRY(lm_database_prepare(database, table.finder, &finder, err));
  sqlite3_bind_int64(finder, 1, row);
  int result = sqlite3_step(finder);
  lm_status status = result == SQLITE_ROW ? LM_OK
                     : result == SQLITE_DONE
                         ? lm_database_damaged(database, "a chunk is missing", err)
                         : lm_database_failure(database, err);
  sqlite3_reset(finder);
  return status;
}

/* Reads a row of `table`: the given columns of its chunk, or with NULL all of it. */
static lm_status read_blob(lm_database *database, chunk_table table, int64_t row,
                           const lm_slots *columns, lm_arena *arena, lm_cell *out, lm_error *err) {
  LM_TRY(expect_row(database, table, row, err));
  sqlite3_blob *blob;
  int failure = sqlite3_blob_open(database->handle, "main", table.name, "data", row, 0, &blob);
  if (failure == SQLITE_ERROR)
    return lm_database_damaged(database, "a chunk is missing", err);
  if (failure)
    return lm_database_failure(database, err);
  size_t size = (size_t)sqlite3_blob_bytes(blob);
  char *chunk = lm_alloc(arena, size, 1);
  *out = lm_text(chunk, size);
  lm_status status = LM_OK;
  if (!chunk)
    status = lm_no_memory(err);
  else if (columns ? read_columns(blob, chunk, size, *columns) : read_range(blob, chunk, 0, size))
    status = lm_database_failure(database, err);
  sqlite3_blob_close(blob);
  return status;
}

lm_status lm_database_read_chunk(lm_database *database, int64_t body, bool patched,
                                 lm_slots columns, lm_batch *batch, lm_error *err) {
  lm_arena *arena = lm_batch_arena(batch);
  LM_TRY(read_blob(database, bodies, body, &columns, arena, &batch->bytes, err));
  if (!patched)
    return LM_OK;
  lm_cell *patch = batch->payload = lm_alloc(arena, 1, sizeof *patch);
  return patch ? read_blob(database, patches, body, NULL, arena, patch, err) : lm_no_memory(err);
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

/* SQLite copies a bound blob once more, so a large one is written into an empty row instead. */
enum { LARGE_CHUNK = 1 << 20 };

lm_status lm_database_write_chunk(lm_database *database, lm_cell chunk, int64_t *body,
                                  lm_error *err) {
  sqlite3_stmt *insert;
  const char *sql =
      "INSERT INTO bodies VALUES (NULL, ifnull((SELECT max(id) FROM bodies), 0) + 1, ?)";
  LM_TRY(lm_database_prepare(database, sql, &insert, err));
  bool large = chunk.size > LARGE_CHUNK;
  int failure = large ? sqlite3_bind_zeroblob64(insert, 1, chunk.size)
                      : sqlite3_bind_blob64(insert, 1, chunk.text, chunk.size, SQLITE_STATIC);
  failure = failure || sqlite3_step(insert) != SQLITE_DONE;
  *body = sqlite3_last_insert_rowid(database->handle);
  sqlite3_blob *blob = NULL;
  if (large && !failure)
    failure = sqlite3_blob_open(database->handle, "main", "bodies", "data", *body, 1, &blob) ||
              sqlite3_blob_write(blob, chunk.text, (int)chunk.size, 0);
  lm_status status = failure ? lm_database_failure(database, err) : LM_OK;
  sqlite3_blob_close(blob);
  sqlite3_reset(insert);
  return status;
}
