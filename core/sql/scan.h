/* Finds the rows of a table that meet some comparisons. A whole key leads to one chunk. A plan that
 * is run again and again, as the inner side of a join is, keeps what it reads and hashes it. */
#ifndef LM_SQL_SCAN_H
#define LM_SQL_SCAN_H

#include "sql/source.h"
#include "table/filter.h"

enum { LM_MAX_TERMS = 16 };

typedef struct {
  size_t column;
  unsigned accepted; /* As in filter.h. */
  bool nulls_meet;   /* It is IS rather than =. */
  const lm_zone *zone;
} lm_term;

typedef struct {
  uint32_t next, chunk, row, hash;
} lm_hashed_row;

typedef struct {
  size_t count;
  lm_term terms[LM_MAX_TERMS];
  bool by_rowid; /* It has no terms, and finds one row by its place. */

  /* Of one snapshot. */
  size_t snapshot, runs;
  uint32_t *buckets; /* Each is a place in `rows`, whose first is unused; or NULL. */
  lm_hashed_row *rows;
  uint32_t mask;
  unsigned hashed_by_day;
} lm_plan;

typedef struct {
  lm_sql_table *table;
  lm_plan *plan;
  /* For the caller to fill. Bit i is for term i: it has a value; that is a day, and meets times. */
  lm_cell values[LM_MAX_TERMS];
  unsigned given, by_day;

  bool keeps, hashed;
  size_t chunk, end, row; /* The scan is over once `chunk` is `end`. */
  uint32_t hash, next;
  lm_batch **columns; /* Of `loaded`, unless they are kept. */
  size_t loaded;
} lm_scan_cursor;

/* Whether the plan's equalities, of those in `terms`, give the table's whole key. */
bool lm_plan_has_key(const lm_sql_table *table, const lm_plan *plan, unsigned terms);

/* Moves to the first row that meets the given terms, or to the next. */
LM_MUST_CHECK lm_status lm_scan_start(lm_scan_cursor *scan, lm_error *err);
LM_MUST_CHECK lm_status lm_scan_next(lm_scan_cursor *scan, lm_error *err);

/* Moves to the only row of a scan, which is counted from 1. */
void lm_scan_seek(lm_scan_cursor *scan, int64_t rowid);

/* The cells of a column in the current chunk. They last until the scan leaves that. */
LM_MUST_CHECK lm_status lm_scan_cells(lm_scan_cursor *scan, size_t column, const lm_cell **out,
                                      lm_error *err);

/* Releases the columns that the scan has read. */
void lm_scan_unload(lm_scan_cursor *scan);

#endif
