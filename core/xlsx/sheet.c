#include "xlsx/sheet.h"

#include "read/csv.h"
#include "value/convert.h"
#include "value/print.h"
#include "value/text.h"
#include "xlsx/part.h"
#include "xlsx/shown.h"

#include <stdlib.h>

/* How a cell is stored, by its `t` attribute. */
typedef enum { NUMBER, SHARED, TEXT, BOOLEAN, ERROR, ISO_DATE } storage;

typedef struct {
  lm_part part;
  lm_sheet_options options;

  lm_loose *loose;
  size_t row, used, bytes;
  uint16_t places[LM_MAX_COLUMNS + 1]; /* Of the sheet's columns in the batch, from 1. */

  bool in_data, in_cell, phonetic;
  int64_t line;
  bool filled; /* Whether the row has a value. */

  size_t column; /* From 1. */
  storage stored;
  lm_style style;
  bool formula;
} reader;

struct lm_sheet {
  lm_shared shared;
  reader reader;
};

/* The number that `text` spells, or SIZE_MAX. */
static size_t read_count(const char *text) {
  char *end;
  unsigned long count = strtoul(text, &end, 10);
  return end > text && !*end && count < INT32_MAX ? count : SIZE_MAX;
}

/* The column of a reference such as AB12. */
static size_t read_column(const char *reference) {
  size_t column = 0;
  for (; (unsigned)((*reference | 32) - 'a') < 26 && column <= LM_MAX_COLUMNS; reference++)
    column = column * 26 + (size_t)((*reference | 32) - 'a' + 1);
  return column;
}

static storage read_storage(const char *word) {
  static const char *const words[] = {[NUMBER] = "n",  [SHARED] = "s", [TEXT] = "str",
                                      [BOOLEAN] = "b", [ERROR] = "e",  [ISO_DATE] = "d"};
  for (storage stored = NUMBER; stored <= ISO_DATE; stored++)
    if (lm_is_named(word, words[stored]))
      return stored;
  return TEXT;
}

static void start_row(reader *self, const char **attributes) {
  size_t line = (size_t)self->line + 1;
  for (; *attributes; attributes += 2)
    if (lm_is_named(attributes[0], "r"))
      line = read_count(attributes[1]);
  if (line == SIZE_MAX || (int64_t)line <= self->line)
    lm_part_fail(&self->part, "is damaged: the row after row %lld is out of order",
                 (long long)self->line);
  self->line = (int64_t)line;
  self->column = 0;
}

static void start_cell(reader *self, const char **attributes) {
  size_t column = self->column + 1, style = 0;
  self->stored = NUMBER;
  for (; *attributes; attributes += 2) {
    if (lm_is_named(attributes[0], "r"))
      column = read_column(attributes[1]);
    else if (lm_is_named(attributes[0], "s"))
      style = read_count(attributes[1]);
    else if (lm_is_named(attributes[0], "t"))
      self->stored = read_storage(attributes[1]);
  }
  if (column <= self->column || column > LM_MAX_COLUMNS)
    lm_part_fail(&self->part, "is damaged: a cell of row %lld is out of order",
                 (long long)self->line);
  self->column = column;
  int kind = style < self->options.styles.size ? (uint8_t)self->options.styles.text[style] : 0;
  size_t mask = (size_t)kind - LM_STYLE_MASKS;
  self->style =
      (lm_style){kind, mask < self->options.mask_count ? self->options.masks[mask] : LM_NULL};
  self->formula = self->phonetic = false;
  self->part.text.size = 0;
}

static bool in_totals(const reader *self) {
  return self->line == self->options.totals_line;
}

/* The depths are those of worksheet, sheetData, row and c. */
static void on_start(lm_part *part, const char *name, const char **attributes) {
  reader *self = (reader *)part;
  if (part->depth == 2) {
    self->in_data = lm_is_named(name, "sheetData");
  } else if (self->in_data && part->depth == 3) {
    start_row(self, attributes);
  } else if (self->in_data && part->depth == 4) {
    self->in_cell = self->line >= self->options.first_line && lm_is_named(name, "c") &&
                    !(in_totals(self) && self->options.skip_totals);
    if (self->in_cell)
      start_cell(self, attributes);
  } else if (self->in_cell) {
    self->formula |= lm_is_named(name, "f");
    self->phonetic |= lm_is_named(name, "rPh");
    part->collecting = lm_is_named(name, "v") || (lm_is_named(name, "t") && !self->phonetic);
  }
}

static lm_cell shared_string(reader *self, lm_cell number) {
  const lm_buffer *strings = &self->part.book->strings;
  size_t index = read_count(number.text);
  if (index < strings->size / sizeof(lm_cell))
    return ((const lm_cell *)(void *)strings->bytes)[index];
  lm_part_fail(&self->part, "is damaged: row %lld refers to a text that is missing",
               (long long)self->line);
  return LM_NULL;
}

/* Turns a stored value, which is not null, into the cell's. Returns NULL or a reason (text.h). */
static const char *interpret(reader *self, lm_arena *arena, lm_cell *text, lm_type *type) {
  lm_cell value;
  *type = LM_TEXT;
  switch (self->stored) {
  case NUMBER:
    return lm_show_number(arena, self->style, self->options.from_1904, text, type);
  case SHARED:
    *text = shared_string(self, *text);
    return NULL;
  case BOOLEAN:
    *type = LM_BOOLEAN;
    value = lm_number(*text->text == '1' || (*text->text | 32) == 't');
    return lm_printed(arena, LM_BOOLEAN, value, text) ? NULL : lm_out_of_memory;
  case ERROR:
    return "is an error in the spreadsheet; mend its formula, or list it in null";
  case ISO_DATE:
    if (self->style.kind == LM_STYLE_DATE && text->size > 10 &&
        !strcmp(text->text + 10, "T00:00:00"))
      text->size = 10;
    if (!lm_convert(NULL, NULL, LM_TEXT, *text, LM_TIME, &value))
      *type = text->size == 10 ? LM_DATE : LM_TIME;
    return NULL;
  default:
    return NULL;
  }
}

static bool means_null(const reader *self, lm_cell text) {
  for (size_t i = 0; text.size && i < self->options.null_count; i++)
    if (lm_same_text(text, self->options.nulls[i]))
      return true;
  return false;
}

/* The batch's column for the current cell, or NULL without memory. */
static lm_loose_column *place(reader *self) {
  if (!self->places[self->column]) {
    lm_cell name;
    if (!lm_printed(lm_batch_arena(self->loose->batch), LM_BIGINT, lm_number((int64_t)self->column),
                    &name) ||
        !lm_loose_add(self->loose, name))
      return NULL;
    self->places[self->column] = (uint16_t)lm_loose_width(self->loose);
  }
  return lm_loose_at(self->loose, self->places[self->column] - 1U);
}

static void note_fault(reader *self, size_t slot, const char *reason) {
  lm_error unused;
  if (lm_batch_fault(self->loose->batch, self->row, slot, reason, &unused) != LM_OK)
    lm_part_no_memory(&self->part);
}

static void end_cell(reader *self) {
  lm_batch *batch = self->loose->batch;
  lm_cell text = lm_part_take_text(&self->part, lm_batch_arena(batch), self->stored == TEXT);
  lm_type type = LM_TEXT;
  const char *reason = NULL;
  if (text.size)
    reason = interpret(self, lm_batch_arena(batch), &text, &type);
  else if (self->formula && self->stored != TEXT)
    reason = "is a formula that was never calculated; open the file in a spreadsheet and save it";
  self->filled |= text.size || reason;
  if ((!text.size && !reason) || (means_null(self, text) && reason != lm_out_of_memory))
    return;
  lm_loose_column *column = place(self);
  if (!column) {
    lm_part_no_memory(&self->part);
    return;
  }
  if (reason)
    note_fault(self, LM_LOOSE_FIRST + self->places[self->column] - 1U, reason);
  else if (!in_totals(self))
    lm_loose_meet(column, type, text);
  column->cells[self->row] = text;
  self->used += text.size;
}

static void end_row(reader *self) {
  if (in_totals(self))
    note_fault(self, LM_NO_SLOT, lm_totals_reason);
  self->loose->lines[self->row++] = lm_number(self->line);
  self->filled = false;
  if (self->row == self->loose->batch->rows || self->used >= self->bytes)
    lm_part_pause(&self->part);
}

static void on_end(lm_part *part, const char *name) {
  reader *self = (reader *)part;
  part->collecting = false;
  if (part->depth == 2 && self->filled) {
    end_row(self);
  } else if (part->depth == 3 && self->in_cell) {
    self->in_cell = false;
    end_cell(self);
  } else if (self->phonetic) {
    self->phonetic = !lm_is_named(name, "rPh");
  }
}

static void close_sheet(void *object) {
  lm_part_close(&((lm_sheet *)object)->reader.part);
}

lm_status lm_sheet_open(lm_book *book, const char *part, lm_sheet_options options, lm_sheet **out,
                        lm_error *err) {
  if (!(*out = lm_shared_new(sizeof **out, close_sheet)))
    return lm_no_memory(err);
  reader *self = &(*out)->reader;
  self->part.start = on_start;
  self->part.end = on_end;
  self->options = options;
  return lm_part_open(&self->part, book, part, err);
}

lm_status lm_sheet_read(lm_sheet *sheet, lm_batch *batch, size_t bytes, lm_error *err) {
  reader *self = &sheet->reader;
  if (!(self->loose = lm_loose_start(batch)))
    return lm_no_memory(err);
  self->row = self->used = 0;
  self->bytes = bytes;
  memset(self->places, 0, sizeof self->places);
  LM_TRY(lm_batch_hold(batch, self->part.book, err));
  LM_TRY(lm_part_run(&self->part, err));
  batch->rows = self->row;
  return LM_OK;
}
