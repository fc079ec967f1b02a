#include "remote/postgres.h"

#include "value/calendar.h"
#include "value/convert.h"
#include "value/print.h"

#include <poll.h>

/* From the server's catalog, which clients have no header for. */
enum {
  BOOL = 16,
  INT8 = 20,
  INT2 = 21,
  INT4 = 23,
  OID = 26,
  FLOAT4 = 700,
  FLOAT8 = 701,
  BPCHAR = 1042,
  DATE = 1082,
  TIMESTAMP = 1114,
  TIMESTAMPTZ = 1184,
  NUMERIC = 1700,
};

/* libpq's messages go on with advice, on further lines. */
static lm_status fail(lm_error *err, lm_status status, const char *message) {
  return lm_fail(err, status, "%.*s", (int)strcspn(message, "\n"), message);
}

static lm_status broken(const lm_postgres *db, lm_error *err) {
  return fail(err, LM_EIO, PQerrorMessage(db->connection));
}

static void ignore_notice(void *context, const char *message) {
  (void)context;
  (void)message;
}

static void disconnect(void *object) {
  lm_postgres *db = object;
  PQclear(db->next);
  PQfinish(db->connection);
}

lm_status lm_postgres_connect(const char *const *keys, const char *const *values, int timeout,
                              lm_postgres **out, lm_error *err) {
  lm_postgres *db = *out = lm_shared_new(sizeof *db, disconnect);
  if (!db || !(db->connection = PQconnectdbParams(keys, values, false)))
    return lm_no_memory(err);
  db->timeout = timeout;
  PQsetNoticeProcessor(db->connection, ignore_notice, NULL);
  return PQstatus(db->connection) == CONNECTION_OK ? LM_OK : broken(db, err);
}

/* Waits for `events` on the connection, and takes in what has come. */
static lm_status await(lm_postgres *db, short events, lm_error *err) {
  struct pollfd socket = {.fd = PQsocket(db->connection), .events = events};
  int ready = poll(&socket, 1, db->timeout * 1000);
  if (ready < 0)
    return lm_fail(err, LM_EIO, "cannot wait for the server");
  if (ready == 0)
    return lm_fail(err, LM_EIO, "the server sent nothing for %d s; to wait longer, raise timeout",
                   db->timeout);
  return PQconsumeInput(db->connection) ? LM_OK : broken(db, err);
}

static lm_status receive(lm_postgres *db, PGresult **result, lm_error *err) {
  while (PQisBusy(db->connection))
    LM_TRY(await(db, POLLIN, err));
  *result = PQgetResult(db->connection);
  return LM_OK;
}

static bool has_row(const lm_postgres *db) {
  return db->next && PQresultStatus(db->next) == PGRES_SINGLE_TUPLE;
}

/* A statement's end counts only once the server says that it is ready for the next. */
static lm_status advance(lm_postgres *db, lm_error *err) {
  PQclear(db->next);
  db->next = NULL;
  LM_TRY(receive(db, &db->next, err));
  if (has_row(db))
    return LM_OK;
  PGresult *after = NULL;
  lm_status status = receive(db, &after, err);
  PQclear(after);
  const char *refusal = PQresultErrorField(db->next, PG_DIAG_MESSAGE_PRIMARY);
  if (refusal)
    return fail(err, PQstatus(db->connection) == CONNECTION_OK ? LM_EINPUT : LM_EIO, refusal);
  if (status == LM_OK && PQresultStatus(db->next) == PGRES_FATAL_ERROR)
    return broken(db, err);
  return status;
}

lm_status lm_postgres_start(lm_postgres *db, const char *sql, int count,
                            const char *const *parameters, lm_error *err) {
  if (!PQsendQueryParams(db->connection, sql, count, NULL, parameters, NULL, NULL, 0) ||
      !PQsetSingleRowMode(db->connection))
    return broken(db, err);
  db->rows = 0;
  return advance(db, err);
}

lm_status lm_postgres_copy(lm_postgres *db, const lm_cell *bytes, lm_error *err) {
  PGconn *connection = db->connection;
  if (PQsetnonblocking(connection, true) ||
      (bytes ? PQputCopyData(connection, bytes->text, (int)bytes->size)
             : PQputCopyEnd(connection, NULL)) != 1)
    return broken(db, err);
  int unsent;
  while ((unsent = PQflush(connection)) > 0)
    LM_TRY(await(db, POLLIN | POLLOUT, err));
  if (unsent || PQsetnonblocking(connection, false))
    return broken(db, err);
  return bytes ? LM_OK : advance(db, err);
}

lm_type lm_postgres_type(const lm_postgres *db, int column) {
  switch (PQftype(db->next, column)) {
  case BOOL:
    return LM_BOOLEAN;
  case INT2:
  case INT4:
  case INT8:
  case OID:
    return LM_BIGINT;
  case FLOAT4:
  case FLOAT8:
  case NUMERIC:
    return LM_NUMERIC;
  case DATE:
    return LM_DATE;
  case TIMESTAMP:
  case TIMESTAMPTZ:
    return LM_TIME;
  default:
    return LM_TEXT;
  }
}

/* Before a region had standard time its offset has seconds, as in +00:09:21, which lm_convert does
 * not read. Respells such a time in UTC. `text` has LM_SLACK to write in. */
static size_t respell_old_time(char *text, size_t size) {
  enum { OFFSET = sizeof "+00:09:21" - 1, SECONDS = sizeof ":21" - 1 };
  lm_cell time;
  if (size < OFFSET || (text[size - OFFSET] != '+' && text[size - OFFSET] != '-') ||
      text[size - SECONDS] != ':' || text[size - SECONDS - SECONDS] != ':' ||
      lm_convert(NULL, NULL, LM_TEXT, lm_text(text, size - SECONDS), LM_TIME, &time))
    return size;
  int seconds = (text[size - 2] - '0') * 10 + text[size - 1] - '0';
  time.number -= (text[size - OFFSET] == '-' ? -seconds : seconds) * LM_SECOND;
  return lm_time_in_range(time.number) ? (size_t)(lm_print_fixed(text, LM_TIME, time.number) - text)
                                       : size;
}

static lm_status read_cell(const lm_postgres *db, int column, lm_arena *arena, lm_cell *out,
                           lm_error *err) {
  size_t size = (size_t)PQgetlength(db->next, 0, column);
  if (size > LM_MAX_CELL)
    return lm_fail(err, LM_EINPUT, "row %lld: %s is longer than the 64 MiB that a cell may hold",
                   (long long)db->rows, PQfname(db->next, column));
  char *text = lm_reserve(arena, size);
  if (!text)
    return lm_no_memory(err);
  memcpy(text, PQgetvalue(db->next, 0, column), size);
  if (PQftype(db->next, column) == TIMESTAMPTZ)
    size = respell_old_time(text, size);
  while (size && text[size - 1] == ' ' && PQftype(db->next, column) == BPCHAR)
    size--;
  lm_commit(arena, text + size);
  *out = size ? lm_text(text, size) : LM_NULL;
  return LM_OK;
}

lm_status lm_postgres_read(lm_postgres *db, lm_batch *batch, size_t bytes, lm_error *err) {
  int width = PQnfields(db->next);
  lm_cell **cells = lm_alloc(lm_batch_arena(batch), (size_t)width + 1, sizeof(lm_cell *));
  for (int i = 0; i <= width; i++)
    if (!cells || !(cells[i] = lm_batch_add(batch, i < width ? LM_TEXT : LM_BIGINT)))
      return lm_no_memory(err);
  size_t row = 0;
  for (size_t used = 0; row < batch->rows && used < bytes && has_row(db); row++) {
    cells[width][row] = lm_number(++db->rows);
    for (int i = 0; i < width; i++) {
      LM_TRY(read_cell(db, i, lm_batch_arena(batch), &cells[i][row], err));
      used += cells[i][row].size;
    }
    LM_TRY(advance(db, err));
  }
  batch->rows = row;
  return LM_OK;
}
