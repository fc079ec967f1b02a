/* The rows of a query on someone else's SQLite file, as loose batches (loose.h). */
#ifndef LM_CURSOR_H
#define LM_CURSOR_H

#include "read/loose.h"
#include "store/database.h"

typedef struct {
  lm_shared shared;
  lm_database *database;
  sqlite3_stmt *statement;
  size_t width;
  lm_type *declared; /* What each column's declaration promises, which its values may not keep. */
  int64_t rows;
  bool done;
} lm_cursor;

/* `sql` must be one statement that only reads. The caller releases *out, also after a failure. */
LM_MUST_CHECK lm_status lm_cursor_open(lm_database *database, const char *sql, lm_cursor **out,
                                       lm_error *err);

/* Fills a batch that has no columns with at most as many rows as it has, and about `bytes` bytes.
 * No rows: the end. */
LM_MUST_CHECK lm_status lm_cursor_read(lm_cursor *cursor, lm_batch *batch, size_t bytes,
                                       lm_error *err);

#endif
