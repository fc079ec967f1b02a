#include "export/workbook.h"

#include "export/doubles.h"
#include "export/whole.h"
#include "value/calendar.h"
#include "value/conflicts.h"
#include "value/print.h"

#include <ctype.h>
#include <unistd.h>

/* Spreadsheets count days from 1899-12-30, but disagree on those before 1900-03-01. */
enum { DAYS_TO_1970 = 25569, FIRST_SURE_DAY = 61 - DAYS_TO_1970 };
enum { LONGEST_TEXT = 32767, NARROWEST = 12, WIDEST = 50, TIME_WIDTH = 26, DISPUTED = 0xFFE699 };

static void close_workbook(void *object) {
  lm_workbook *workbook = object;
  if (workbook->book && workbook->sheet)
    (void)fclose(workbook->sheet->optimize_tmpfile);
  lxw_workbook_free(workbook->book);
  lm_release(workbook->file);
}

static lm_status no_room(lm_error *err) {
  return lm_fail(err, LM_EIO, "cannot make a workbook in %s; TMPDIR names another folder",
                 lm_spill_folder());
}

static bool starts_escape(const char *text, const char *end) {
  return end - text >= 7 && text[0] == '_' && text[1] == 'x' && text[6] == '_' &&
         isxdigit((uint8_t)text[2]) && isxdigit((uint8_t)text[3]) && isxdigit((uint8_t)text[4]) &&
         isxdigit((uint8_t)text[5]);
}

/* Spells as _xHHHH_ what XML cannot hold and the library leaves alone, and what would be read as
 * such an escape. Returns the length that a spreadsheet counts, in UTF-16 units. */
static size_t escape(lm_buffer *out, lm_cell text) {
  size_t units = 0;
  for (const char *at = text.text, *end = at + text.size; at < end; at++) {
    uint8_t byte = (uint8_t)*at;
    units += (size_t)((byte & 0xC0) != 0x80) + (byte >= 0xF0);
    if (!byte) {
      lm_append_string(out, "_x0000_");
    } else if (starts_escape(at, end)) {
      lm_append_string(out, "_x005F_");
    } else if (byte == 0xEF && (uint8_t)at[1] == 0xBF && (uint8_t)at[2] >= 0xBE) {
      at += 2;
      lm_append_string(out, (uint8_t)*at == 0xBE ? "_xFFFE_" : "_xFFFF_");
    } else {
      lm_append(out, at, 1);
    }
  }
  return units;
}

/* Leaves `text` in workbook->text, ending in NUL. */
static lxw_error hold(lm_workbook *workbook, lm_cell text) {
  workbook->text.size = 0;
  if (text.size > 4 * (size_t)LONGEST_TEXT || escape(&workbook->text, text) > LONGEST_TEXT)
    return LXW_ERROR_MAX_STRING_LENGTH_EXCEEDED;
  lm_append(&workbook->text, "", 1);
  return workbook->text.failed ? LXW_ERROR_MEMORY_MALLOC_FAILED : LXW_NO_ERROR;
}

static lxw_error put_text(lm_workbook *workbook, lxw_col_t column, lm_cell text, lxw_format *look) {
  lxw_error failure = hold(workbook, text);
  return failure ? failure
                 : worksheet_write_string(workbook->sheet, workbook->rows, column,
                                          workbook->text.bytes, look);
}

static lxw_error put_cell(lm_workbook *workbook, lxw_col_t column, lm_type type, lm_cell cell,
                          lxw_format *const *looks, lm_arena *arena) {
  lxw_worksheet *sheet = workbook->sheet;
  lxw_row_t row = workbook->rows;
  if (cell.size && type == LM_BOOLEAN)
    return worksheet_write_boolean(sheet, row, column, (int)cell.number, looks[LM_LOOK_PLAIN]);
  if (cell.size && type == LM_DATE && cell.number >= FIRST_SURE_DAY)
    return worksheet_write_number(sheet, row, column, (double)(cell.number + DAYS_TO_1970),
                                  looks[LM_LOOK_DATE]);
  if (cell.size && type == LM_TIME && cell.number >= FIRST_SURE_DAY * LM_DAY &&
      cell.number % 1000 == 0)
    return worksheet_write_number(
        sheet, row, column, (double)(cell.number + DAYS_TO_1970 * LM_DAY) / (double)LM_DAY,
        looks[cell.number % LM_SECOND ? LM_LOOK_MILLISECONDS : LM_LOOK_SECONDS]);
  if (!lm_printed(arena, type, cell, &cell))
    return LXW_ERROR_MEMORY_MALLOC_FAILED;
  if (!cell.size)
    return worksheet_write_blank(sheet, row, column, looks[LM_LOOK_PLAIN]);
  if ((type != LM_NUMERIC && type != LM_BIGINT) || !lm_survives_double(cell))
    return put_text(workbook, column, cell, looks[LM_LOOK_PLAIN]);
  lxw_error failure = hold(workbook, cell);
  lm_look look = memchr(cell.text, '.', cell.size) ? LM_LOOK_PLAIN : LM_LOOK_WHOLE;
  return failure ? failure
                 : worksheet_write_number(sheet, row, column, strtod(workbook->text.bytes, NULL),
                                          looks[look]);
}

static lm_status check(const lm_workbook *workbook, size_t column, lxw_error failure,
                       lm_error *err) {
  if (failure == LXW_ERROR_MAX_STRING_LENGTH_EXCEEDED)
    return lm_fail(err, LM_EINPUT,
                   "row %u: %.200s is longer than the 32,767 characters that a cell of a workbook "
                   "holds; leave the column out, or export CSV",
                   workbook->rows, workbook->names[column].text);
  if (failure == LXW_ERROR_WORKSHEET_INDEX_OUT_OF_RANGE)
    return lm_fail(err, LM_EINPUT,
                   "a sheet holds 1,048,575 rows under its header, and 16,384 columns; "
                   "choose fewer, or export CSV");
  return failure ? lm_no_memory(err) : LM_OK;
}

static bool is_disputed(lm_cell conflicts, lm_cell name) {
  for (lm_conflict entry; lm_conflict_next(&conflicts, &entry);)
    if (lm_same_text(entry.column, name))
      return true;
  return false;
}

/* A number too wide for its column is shown as ####, so the first rows set the widths. */
static lm_status set_widths(lm_workbook *workbook, const lm_batch *batch, lm_error *err) {
  for (size_t i = 0; i < workbook->width; i++) {
    lm_column column = batch->columns[i];
    size_t width = lm_max(workbook->names[i].size + 2, column.type == LM_TIME     ? TIME_WIDTH
                                                       : column.type == LM_BIGINT ? DBL_DIG + 1
                                                                                  : NARROWEST);
    for (size_t row = 0; row < batch->rows; row++)
      width = lm_max(width, column.cells[row].size);
    if (worksheet_set_column(workbook->sheet, (lxw_col_t)i, (lxw_col_t)i,
                             (double)lm_min(width + 2, WIDEST), NULL))
      return lm_no_memory(err);
  }
  return LM_OK;
}

lm_status lm_workbook_add(lm_workbook *workbook, lm_batch *batch, size_t conflicts, lm_error *err) {
  if (workbook->rows == 1 && batch->rows)
    LM_TRY(set_widths(workbook, batch, err));
  for (size_t row = 0; row < batch->rows; row++, workbook->rows++) {
    lm_cell disputes = conflicts == LM_NO_SLOT ? LM_NULL : batch->columns[conflicts].cells[row];
    for (size_t i = 0; i < workbook->width; i++) {
      lm_column column = batch->columns[i];
      lxw_format *const *looks = workbook->formats[is_disputed(disputes, workbook->names[i])];
      lxw_error failure = put_cell(workbook, (lxw_col_t)i, column.type, column.cells[row], looks,
                                   lm_batch_arena(batch));
      LM_TRY(check(workbook, i, failure, err));
    }
  }
  return ferror(workbook->sheet->optimize_tmpfile) ? no_room(err) : LM_OK;
}

/* A plain cell that is not disputed needs no format. */
static lm_status add_formats(lm_workbook *workbook, lm_error *err) {
  static const char *const patterns[LM_LOOK_COUNT] = {"General", "0", "yyyy-mm-dd",
                                                      "yyyy-mm-dd hh:mm:ss\" UTC\"",
                                                      "yyyy-mm-dd hh:mm:ss.000\" UTC\""};
  for (int disputed = 0; disputed < 2; disputed++)
    for (int look = !disputed; look < LM_LOOK_COUNT; look++) {
      lxw_format *format = workbook->formats[disputed][look] = workbook_add_format(workbook->book);
      if (!format)
        return lm_no_memory(err);
      format_set_num_format(format, patterns[look]);
      if (disputed)
        format_set_bg_color(format, DISPUTED);
    }
  return LM_OK;
}

static lm_status add_header(lm_workbook *workbook, const char *const *names, lm_error *err) {
  lm_arena *arena = &workbook->shared.arena;
  while (names[workbook->width])
    workbook->width++;
  lxw_format *bold = workbook_add_format(workbook->book);
  if (!bold || !(workbook->names = lm_alloc(arena, workbook->width, sizeof(lm_cell))))
    return lm_no_memory(err);
  format_set_bold(bold);
  for (size_t i = 0; i < workbook->width; i++) {
    size_t size = strlen(names[i]);
    workbook->names[i] = lm_text(lm_arena_copy(arena, names[i], size), size);
    if (!workbook->names[i].text)
      return lm_no_memory(err);
    LM_TRY(check(workbook, i, put_text(workbook, (lxw_col_t)i, workbook->names[i], bold), err));
  }
  worksheet_freeze_panes(workbook->sheet, ++workbook->rows, 0);
  return LM_OK;
}

lm_status lm_workbook_open(const char *title, const char *const *names, lm_workbook **out,
                           lm_error *err) {
  lm_workbook *workbook = *out = lm_shared_new(sizeof *workbook, close_workbook);
  if (!workbook)
    return lm_no_memory(err);
  workbook->text.arena = &workbook->shared.arena;
  LM_TRY(lm_spill_open(&workbook->file, err));
  (void)snprintf(workbook->path, sizeof workbook->path, "/proc/self/fd/%d", workbook->file->file);
  lxw_workbook_options options = {.constant_memory = true, .tmpdir = (char *)lm_spill_folder()};
  if (!(workbook->book = workbook_new_opt(workbook->path, &options)))
    return lm_no_memory(err);
  bool allowed =
      !workbook_validate_sheet_name(workbook->book, title) && strcasecmp(title, "History") != 0;
  if (!(workbook->sheet = workbook_add_worksheet(workbook->book, allowed ? title : NULL)))
    return no_room(err);
  LM_TRY(add_formats(workbook, err));
  return add_header(workbook, names, err);
}

lm_status lm_workbook_finish(lm_workbook *workbook, lm_error *err) {
  FILE *rows = workbook->sheet->optimize_tmpfile;
  lxw_worksheet_write_single_row(workbook->sheet);
  long row_bytes = fflush(rows) || ferror(rows) ? -1 : ftell(rows);
  if (row_bytes < 0)
    return no_room(err);
  lxw_col_t last = (lxw_col_t)(workbook->width - 1);
  LM_TRY(check(workbook, 0, worksheet_autofilter(workbook->sheet, 0, 0, workbook->rows - 1, last),
               err));
  /* Not every reader knows the large form of zip, so it is used only when needed. */
  workbook->book->options.use_zip64 = row_bytes > INT32_MAX;
  lxw_error failure = workbook_close(workbook->book);
  workbook->book = NULL;
  off_t size = lseek(workbook->file->file, 0, SEEK_END);
  if (failure || size < 0 ||
      !lm_sheet_is_whole(workbook->path, (size_t)row_bytes, &workbook->shared.arena))
    return no_room(err);
  workbook->file->size = (size_t)size;
  return LM_OK;
}
