/* Writes a workbook of one sheet, a row at a time, through temporary files. A value that a
 * spreadsheet would change is written as text, and text is never a formula. */
#ifndef LM_WORKBOOK_H
#define LM_WORKBOOK_H

#include "base/spill.h"
#include "table/step.h"

#include <xlsxwriter.h>

typedef enum {
  LM_LOOK_PLAIN,
  LM_LOOK_WHOLE,
  LM_LOOK_DATE,
  LM_LOOK_SECONDS,
  LM_LOOK_MILLISECONDS,
  LM_LOOK_COUNT,
} lm_look;

typedef struct {
  lm_shared shared;
  lm_spill *file; /* Holds the workbook once it is finished. */
  char path[32];  /* Of that file. */
  lxw_workbook *book;
  lxw_worksheet *sheet;
  lxw_format *formats[2][LM_LOOK_COUNT]; /* The second list is for disputed cells. */
  lm_cell *names;
  size_t width;
  lxw_row_t rows; /* With the header. */
  lm_buffer text;
} lm_workbook;

/* Starts with a header of `names`, which end in NULL. A `title` that no sheet may have is left out.
 * *out is the caller's to release, also after a failure. */
LM_MUST_CHECK lm_status lm_workbook_open(const char *title, const char *const *names,
                                         lm_workbook **out, lm_error *err);

/* Appends a batch whose first slots are the columns. The slot `conflicts`, unless it is LM_NO_SLOT,
 * tells which cells to mark. */
LM_MUST_CHECK lm_status lm_workbook_add(lm_workbook *workbook, lm_batch *batch, size_t conflicts,
                                        lm_error *err);

/* Nothing may be added afterwards. */
LM_MUST_CHECK lm_status lm_workbook_finish(lm_workbook *workbook, lm_error *err);

#endif
