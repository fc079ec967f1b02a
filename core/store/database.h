/* A connection to a SQLite file, set up for files that may come from anywhere. */
#ifndef LM_DATABASE_H
#define LM_DATABASE_H

#include "table/step.h"

#include <sqlite3.h>

#define LM_DATABASE_CLASS "lm.database"

/* What marks a file as a store ("lmdb"), and the format of its tables. */
enum { LM_APPLICATION_ID = 0x6C6D6462, LM_STORE_FORMAT = 1 };

typedef struct {
  lm_shared shared;
  sqlite3 *handle;
  const char *name;     /* What messages call it. */
  lm_buffer statements; /* Of sqlite3_stmt pointers. */
} lm_database;

/* `flags` are those of sqlite3_open_v2. *out is the caller's to release, also after a failure. */
LM_MUST_CHECK lm_status lm_database_open(const char *path, const char *name, int flags,
                                         lm_database **out, lm_error *err);

/* Describes the connection's last failure. */
lm_status lm_database_failure(const lm_database *database, lm_error *err);

/* Says that the file is damaged, and how. */
lm_status lm_database_damaged(const lm_database *database, const char *detail, lm_error *err);

/* The statement for `sql`, prepared once and kept by the connection. Reset it after use. */
LM_MUST_CHECK lm_status lm_database_prepare(lm_database *database, const char *sql,
                                            sqlite3_stmt **out, lm_error *err);

/* Runs a bound statement, and fills an empty batch with its rows, every column as bytes. */
LM_MUST_CHECK lm_status lm_database_collect(lm_database *database, sqlite3_stmt *statement,
                                            lm_batch *batch, lm_error *err);

#endif
