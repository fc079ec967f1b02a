/* A store's tables as SQL reads them: one snapshot at a time, and one column of a chunk at a time.
 */
#ifndef LM_SOURCE_H
#define LM_SOURCE_H

#include "key/fold.h"
#include "store/database.h"

typedef struct {
  const char *name;
  lm_type type;
  lm_slots slots; /* In a chunk: the ids, the column, then any parts of it. */
  bool plain;     /* Its decimals are given as SQLite's numbers. */
} lm_sql_column;

typedef struct {
  lm_cell first;
  int64_t body;
  size_t rows, before;
  bool patched;
  lm_batch **columns; /* Those that have been read and are kept; or NULL. */
} lm_sql_chunk;

typedef struct lm_source lm_source;
typedef struct lm_sql_table lm_sql_table;

struct lm_sql_table {
  lm_source *source;
  lm_sql_table *next;
  const char *place;
  const char *layout; /* All that the fields below were made from. NULL until described. */
  const char *zone_name;
  const lm_zone *zone;
  size_t width, key_size, estimate;
  lm_sql_column *columns;
  lm_key_part *key; /* Each slot is the number of a column. */
  uint8_t *marks;   /* One for each row that a query has marked; or NULL. */

  /* Of the snapshot. */
  bool listed;
  size_t chunk_count, rows;
  lm_sql_chunk *chunks;
};

struct lm_source {
  lm_shared shared;
  lm_database *store;
  lm_sql_table *tables;
  /* Whether a snapshot lasts while there are readers. If not, the store's owner holds one. */
  bool follows;
  size_t readers, snapshots;
  lm_arena snapshot;
  bool (*stop)(void *context); /* Asked during long work. May be NULL. */
  void *context;
};

/* A source with no tables yet that keeps its own reference to `store`; or NULL. */
lm_source *lm_source_new(lm_database *store, bool follows);

/* Fails if the catalog is damaged. */
LM_MUST_CHECK lm_status lm_source_check(lm_source *source, lm_error *err);

/* Adds the table that fills `place`, which is not looked at yet. NULL without memory. */
lm_sql_table *lm_source_add(lm_source *source, const char *place);

/* Finds out the table's columns, once. */
LM_MUST_CHECK lm_status lm_source_describe(lm_sql_table *table, lm_error *err);

/* Starts reading a described table. Call lm_source_leave afterwards, also after a failure. */
LM_MUST_CHECK lm_status lm_source_enter(lm_sql_table *table, lm_error *err);
void lm_source_leave(lm_source *source);

/* Reads a column of a chunk as the last one of *out, which is the caller's to release. */
LM_MUST_CHECK lm_status lm_source_read(const lm_sql_table *table, const lm_sql_chunk *chunk,
                                       size_t column, lm_batch **out, lm_error *err);

#endif
