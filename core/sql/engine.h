/* Runs SQL on a connection of its own, which holds nothing but the tables that were mounted on it.
 * The store's connection is only read through those, so no statement can reach anything else. */
#ifndef LM_ENGINE_H
#define LM_ENGINE_H

#include "sql/limit.h"
#include "sql/recall.h"
#include "sql/source.h"

typedef struct {
  lm_shared shared;
  lm_database *connection;
  lm_source *source;
  sqlite3_stmt *statement; /* NULL once it has given its last row. */
  lm_recall recall;        /* Of the statement. */
  lm_time_limit limit;
  bool (*interrupted)(void *context); /* Asked during long work. May be NULL. */
  void *context;
  bool confined;
} lm_engine;

/* The caller keeps `store` in one transaction. *out is the caller's to release, also on failure. */
LM_MUST_CHECK lm_status lm_engine_open(lm_database *store, double seconds, lm_engine **out,
                                       lm_error *err);

/* Makes the table that fills `place` readable under that name, and under `alias` unless NULL. */
LM_MUST_CHECK lm_status lm_engine_mount(lm_engine *engine, const char *place, const char *alias,
                                        lm_error *err);

/* Ends the statement, and runs one of lm's own, which may write: once, or for each row of a batch,
 * whose slots are its parameters. */
LM_MUST_CHECK lm_status lm_engine_execute(lm_engine *engine, const char *sql, lm_batch *rows,
                                          lm_error *err);

/* Makes `sql` the engine's statement. It must only read. */
LM_MUST_CHECK lm_status lm_engine_prepare(lm_engine *engine, const char *sql, lm_error *err);

/* Fills a batch with at most as many rows as it has, one column for each of the statement's. */
LM_MUST_CHECK lm_status lm_engine_fetch(lm_engine *engine, const lm_type *types, lm_batch *batch,
                                        lm_error *err);

#endif
