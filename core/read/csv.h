/* Reads CSV in two stages. A reader, on one thread, cuts its input into batches of whole rows and
 * notes where their cells end. A step, on any thread, then makes the cells, which point into the
 * bytes as they were read. */
#ifndef LM_CSV_H
#define LM_CSV_H

#include "read/input.h"
#include "read/split.h"
#include "table/step.h"

enum { LM_CSV_MAX_COLUMNS = 16384, LM_CSV_MAX_ROW = LM_MAX_CELL };

typedef struct lm_csv lm_csv;

/* What becomes of a row that holds a word such as "Total" and then only figures, if it comes last,
 * or before a blank row or the header again. */
typedef enum { LM_TOTALS_FAULT, LM_TOTALS_KEEP, LM_TOTALS_SKIP } lm_csv_totals;

/* A row has `width` cells, and after them perhaps empty ones up to `padded` in all. */
typedef struct {
  char separator;
  size_t width, padded;
  lm_csv_totals totals;
  size_t spacing; /* So many blank rows follow each, and end nothing. */
  lm_cell header; /* As written, for lm_csv_next; or null. It needs no slack. */
} lm_csv_layout;

/* A reader at line 1 of UTF-8 `input`, past any byte order mark. The caller releases *out whatever
 * the status. */
LM_MUST_CHECK lm_status lm_csv_open(lm_input *input, const char *name, lm_splitter *split,
                                    lm_csv **out, lm_error *err);

/* Moves on to the start of that line, minding no quotes; or to the end. */
LM_MUST_CHECK lm_status lm_csv_seek(lm_csv *csv, int64_t line, lm_error *err);

/* Makes a batch of the next rows for lm_csv_cells_run, or NULL at the end. It has at most `rows`,
 * and ends once it holds `bytes`, or sooner. Blank rows and repeats of the header are left out, and
 * added to *skipped. The caller releases *out whatever the status. */
LM_MUST_CHECK lm_status lm_csv_next(lm_csv *csv, lm_csv_layout layout, size_t rows, size_t bytes,
                                    lm_batch **out, size_t *skipped, lm_error *err);

/* The input up to the last sound row that lm_csv_next has given and that is not like totals: its
 * bytes, with the first of that row's line end, and how many rows they hold. */
typedef struct {
  uint64_t size, rows;
} lm_csv_body;

/* All zero unless more has been read after the body than its line end. */
lm_csv_body lm_csv_body_of(const lm_csv *csv);

/* Like lm_csv_next, but leaves the reader where it was and makes a batch even at the end. It is for
 * lm_csv_sample_cell: each row has as many ends as cells, up to one more than the limit. */
LM_MUST_CHECK lm_status lm_csv_sample(lm_csv *csv, char separator, size_t rows, lm_batch **out,
                                      lm_error *err);

typedef struct {
  lm_row split;
  uint32_t start; /* In the batch's bytes. */
  int64_t line;
} lm_csv_row;

/* A batch's payload. */
typedef struct {
  lm_csv_layout layout;
  lm_csv_row *rows;
  uint32_t *ends; /* For each row, the ends of its cells, counted from its start. */
} lm_csv_rows;

/* Adds a text column for each cell, then the row's line and its bytes. A bad row is a fault. */
typedef struct {
  lm_step step;
  bool trim;
  const lm_cell *nulls;
  size_t null_count;
} lm_csv_cells;
lm_step_run lm_csv_cells_run;

/* The text of a sound cell, trimmed and unquoted, in the batch's arena if need be. */
LM_MUST_CHECK lm_status lm_csv_sample_cell(lm_batch *batch, lm_cell raw, lm_cell *out,
                                           lm_error *err);

/* Whether a row, with a NUL somewhere after it, is a label such as "Total" and then only figures.
 */
bool lm_csv_is_totals(const char *text, size_t size, char separator);

/* Why such a row is bad. */
extern const char lm_totals_reason[];

#endif
