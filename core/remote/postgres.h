/* A connection to PostgreSQL that takes rows one by one, and never waits without a limit. */
#ifndef LM_POSTGRES_H
#define LM_POSTGRES_H

#include "table/batch.h"

#include <libpq-fe.h>

typedef struct {
  lm_shared shared;
  PGconn *connection;
  PGresult *next; /* The row that comes next, or the statement's end; NULL before any statement. */
  int64_t rows;   /* How many the statement has given. */
  int timeout;    /* How many seconds the server may stay silent. */
} lm_postgres;

/* `keys` and `values` are libpq's parameters, ending in NULL.
 * The caller releases *out, also after a failure. */
LM_MUST_CHECK lm_status lm_postgres_connect(const char *const *keys, const char *const *values,
                                            int timeout, lm_postgres **out, lm_error *err);

/* Starts one statement, and waits for its first row or its end. `next` then tells its columns.
 * The previous statement's rows must all have been read. */
LM_MUST_CHECK lm_status lm_postgres_start(lm_postgres *db, const char *sql, int count,
                                          const char *const *parameters, lm_error *err);

/* Sends more of the data of a COPY FROM STDIN that was started, or with NULL ends it. */
LM_MUST_CHECK lm_status lm_postgres_copy(lm_postgres *db, const lm_cell *bytes, lm_error *err);

/* The type that holds a column's values exactly. */
lm_type lm_postgres_type(const lm_postgres *db, int column);

/* Fills a batch that has no columns with at most as many rows as it has, and about `bytes` bytes.
 * The columns are text for lm_typing (read/loose.h); one more numbers the rows. No rows: the end.
 */
LM_MUST_CHECK lm_status lm_postgres_read(lm_postgres *db, lm_batch *batch, size_t bytes,
                                         lm_error *err);

#endif
