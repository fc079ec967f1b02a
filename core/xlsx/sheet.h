/* The rows of one sheet, as loose batches (read/loose.h). A column is named by its number, from 1.
 * Rows and columns that hold nothing are left out, and a row's line is its number in the sheet. */
#ifndef LM_SHEET_H
#define LM_SHEET_H

#include "read/loose.h"
#include "xlsx/book.h"

typedef struct {
  lm_cell styles; /* One byte (shown.h) for each style's number. */
  const lm_cell *masks;
  size_t mask_count;
  bool from_1904;
  int64_t first_line;   /* Rows above it are passed over. */
  int64_t totals_line;  /* The row of totals, or 0. It has no say in types, and is a bad row. */
  bool skip_totals;     /* Whether that row is passed over instead. */
  const lm_cell *nulls; /* Cells that read so are null. */
  size_t null_count;
} lm_sheet_options;

/* An lm_shared. */
typedef struct lm_sheet lm_sheet;

/* What `options` point to must outlast the sheet. The caller releases *out, whatever the status. */
LM_MUST_CHECK lm_status lm_sheet_open(lm_book *book, const char *part, lm_sheet_options options,
                                      lm_sheet **out, lm_error *err);

/* Fills a batch that has no columns with at most as many rows as it has, and about `bytes` bytes.
 * No rows: the end. */
LM_MUST_CHECK lm_status lm_sheet_read(lm_sheet *sheet, lm_batch *batch, size_t bytes,
                                      lm_error *err);

#endif
