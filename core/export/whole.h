/* libxlsxwriter does not notice when its temporary files fill the disk, and then packs a sheet with
 * parts missing. */
#ifndef LM_WHOLE_H
#define LM_WHOLE_H

#include "base/arena.h"

/* Whether the first sheet of the workbook at `path` has `row_bytes` of rows, and its end. */
bool lm_sheet_is_whole(const char *path, size_t row_bytes, lm_arena *arena);

#endif
