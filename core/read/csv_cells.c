#include "read/csv.h"

#include "base/advice.h"
#include "value/text.h"

#include <csv.h>
#include <stdio.h>
#include <utf8proc.h>

const char lm_totals_reason[] = "looks like the totals of those above it; " LM_TOTALS_ADVICE;

/* Unquotes the cells that hold quotes. */
typedef struct {
  struct csv_parser parser;
  lm_arena *arena;
  lm_cell cell;
  bool failed;
} unquoter;

static void start_unquoter(unquoter *self, lm_batch *batch) {
  *self = (unquoter){.arena = lm_batch_arena(batch)};
  self->failed = csv_init(&self->parser, CSV_STRICT) != 0;
}

static lm_status end_unquoter(unquoter *self, lm_error *err) {
  csv_free(&self->parser);
  return self->failed ? lm_no_memory(err) : LM_OK;
}

static void keep_cell(void *text, size_t size, void *context) {
  unquoter *self = context;
  self->cell = lm_text(lm_arena_copy(self->arena, text, size), size);
}

static lm_cell unquote(unquoter *self, lm_cell quoted) {
  self->cell = LM_NULL;
  csv_set_blk_size(&self->parser, quoted.size);
  if (csv_parse(&self->parser, quoted.text, quoted.size, NULL, NULL, NULL) == quoted.size)
    (void)csv_fini(&self->parser, keep_cell, NULL, self);
  self->failed |= !self->cell.text;
  return self->cell.text ? self->cell : LM_NULL;
}

/* Takes any sound cell. */
static lm_cell clean(lm_cell raw, bool trim, unquoter *quotes) {
  const char *first = raw.text, *last = raw.text + raw.size;
  while (first < last && lm_is_padding(first[0]))
    first++;
  while (first < last && lm_is_padding(last[-1]))
    last--;
  lm_cell cell = trim ? lm_text_until(first, last) : raw;
  if (first < last && first[0] == '"')
    cell = memchr(first + 1, '"', (size_t)(last - first - 2))
               ? unquote(quotes, lm_text_until(first, last))
               : lm_text_until(first + 1, last - 1);
  return cell.size ? cell : LM_NULL;
}

lm_status lm_csv_sample_cell(lm_batch *batch, lm_cell raw, lm_cell *out, lm_error *err) {
  unquoter quotes;
  start_unquoter(&quotes, batch);
  lm_cell cell = clean(raw, true, &quotes);
  LM_TRY(end_unquoter(&quotes, err));
  const char *reason = lm_text_normalize(lm_batch_arena(batch), cell, out);
  return reason == lm_out_of_memory ? lm_no_memory(err) : LM_OK;
}

static void make_column(const lm_batch *batch, size_t column, bool trim, unquoter *quotes,
                        lm_cell *restrict cells) {
  const lm_csv_rows *found = batch->payload;
  const lm_csv_row *row = found->rows, *last = row + batch->rows;
  const uint32_t *end = found->ends + column;
  const char *bytes = batch->bytes.text;
  for (size_t width = found->layout.width; row < last; row++, end += width, cells++) {
    size_t start = column && !row->split.flaw ? end[-1] + 1 : 0;
    if (row->split.flaw || end[0] == start) {
      *cells = LM_NULL;
      continue;
    }
    size_t size = end[0] - start;
    const char *text = bytes + row->start + start;
    uint8_t head = (uint8_t)text[0], tail = (uint8_t)text[size - 1];
    if (__builtin_expect(head > '"' && tail > '"', 1)) /* Tabs and spaces sort before quotes. */
      *cells = lm_text(text, size);
    else if (head == '"' && tail == '"' && size > 2 && !row->split.escapes)
      *cells = lm_text(text + 1, size - 2);
    else
      *cells = clean(lm_text(text, size), trim, quotes);
  }
}

static void empty_nulls(const lm_csv_cells *options, lm_cell *cells, size_t rows) {
  for (size_t i = 0; i < options->null_count; i++)
    for (size_t row = 0; row < rows; row++)
      if (lm_same_text(cells[row], options->nulls[i]))
        cells[row] = LM_NULL;
}

/* Puts a column in NFC, and empties the cells that are not UTF-8. */
static lm_status normalize(lm_batch *batch, lm_cell *cells, const bool *odd, lm_error *err) {
  for (size_t row = 0; row < batch->rows; row++) {
    const char *reason =
        odd[row] ? lm_text_normalize(lm_batch_arena(batch), cells[row], &cells[row]) : NULL;
    if (reason == lm_out_of_memory)
      return lm_no_memory(err);
    if (reason)
      cells[row] = LM_NULL;
  }
  return LM_OK;
}

/* Spells each byte of `raw` that is not UTF-8 as \xE9, so that the row can be kept and shown. */
static lm_status spell_bad_bytes(lm_batch *batch, lm_cell *raw, lm_error *err) {
  lm_buffer spelled = {.arena = lm_batch_arena(batch)};
  const char *copied = raw->text, *end = raw->text + raw->size;
  for (const char *at = copied; at < end;) {
    utf8proc_int32_t code;
    utf8proc_ssize_t length = utf8proc_iterate((const uint8_t *)at, end - at, &code);
    if (length < 0) {
      char escape[sizeof "\\xFF"];
      (void)snprintf(escape, sizeof escape, "\\x%02X", (uint8_t)*at);
      lm_append(&spelled, copied, (size_t)(at - copied));
      lm_append_string(&spelled, escape);
      copied = at + 1;
    }
    at += length < 0 ? 1 : length;
  }
  if (copied != raw->text) {
    lm_append(&spelled, copied, (size_t)(end - copied));
    *raw = lm_text(spelled.bytes, spelled.size);
  }
  return spelled.failed ? lm_no_memory(err) : LM_OK;
}

static lm_status report(lm_batch *batch, size_t at, bool garbled, lm_error *err) {
  const lm_csv_rows *found = batch->payload;
  lm_row row = found->rows[at].split;
  char counted[160];
  const char *reason = counted;
  if (garbled)
    reason = "has bytes that are not UTF-8; name the file's encoding, " LM_ENCODING_ADVICE
             "\"windows-1252\"";
  else if (row.flaw == LM_ROW_OPEN_QUOTE)
    reason = "opens a quote that is not closed; close it, and write a quote inside quotes as \"\"";
  else if (row.flaw == LM_ROW_AFTER_QUOTE)
    reason = "has text after a closing quote; write a quote inside quotes as \"\"";
  else if (row.flaw == LM_ROW_TOTALS)
    reason = lm_totals_reason;
  else
    (void)snprintf(
        counted, sizeof counted, "has %u cell%s where the table has %zu column%s%s", row.cells,
        row.cells == 1 ? "" : "s", found->layout.width, found->layout.width == 1 ? "" : "s",
        row.cells > found->layout.width ? "; put quotes around a cell that holds the separator"
                                        : "");
  return lm_batch_fault(batch, at, LM_NO_SLOT, reason, err);
}

/* Adds the lines and the rows as read, then the faults, which show both. */
static lm_status add_origins(lm_batch *batch, const bool *odd, lm_error *err) {
  const lm_csv_row *rows = ((const lm_csv_rows *)batch->payload)->rows;
  lm_cell *lines = lm_batch_add(batch, LM_BIGINT), *raws = lm_batch_add(batch, LM_TEXT);
  if (!lines || !raws)
    return lm_no_memory(err);
  for (size_t row = 0; row < batch->rows; row++) {
    lm_cell raw = lm_text(batch->bytes.text + rows[row].start, rows[row].split.size);
    lines[row] = lm_number(rows[row].line);
    raws[row] = raw;
    if (odd && odd[row])
      LM_TRY(spell_bad_bytes(batch, &raws[row], err));
    bool garbled = raws[row].text != raw.text;
    if (garbled || rows[row].split.flaw)
      LM_TRY(report(batch, row, garbled, err));
  }
  return LM_OK;
}

/* Sets *odd to NULL if all the batch is surely UTF-8 in NFC, else to the rows that may not be. */
static lm_status find_odd_rows(lm_batch *batch, bool **odd, lm_error *err) {
  const lm_csv_row *rows = ((const lm_csv_rows *)batch->payload)->rows;
  *odd = NULL;
  if (lm_text_is_normal(batch->bytes.text, batch->bytes.size))
    return LM_OK;
  if (!(*odd = lm_alloc(lm_batch_arena(batch), batch->rows, sizeof **odd)))
    return lm_no_memory(err);
  for (size_t row = 0; row < batch->rows; row++)
    (*odd)[row] = !lm_text_is_normal(batch->bytes.text + rows[row].start, rows[row].split.size);
  return LM_OK;
}

lm_status lm_csv_cells_run(lm_step *step, lm_batch *batch, lm_error *err) {
  const lm_csv_cells *options = (const lm_csv_cells *)step;
  const lm_csv_rows *found = batch->payload;
  if (!found)
    return lm_fail(err, LM_EIO, "the batch is not from a CSV reader");
  bool *odd;
  LM_TRY(find_odd_rows(batch, &odd, err));
  for (size_t column = 0; column < found->layout.width; column++) {
    lm_cell *cells = lm_batch_add(batch, LM_TEXT);
    if (!cells)
      return lm_no_memory(err);
    unquoter quotes;
    start_unquoter(&quotes, batch);
    make_column(batch, column, options->trim, &quotes, cells);
    LM_TRY(end_unquoter(&quotes, err));
    if (odd)
      LM_TRY(normalize(batch, cells, odd, err));
    empty_nulls(options, cells, batch->rows);
  }
  LM_TRY(add_origins(batch, odd, err));
  batch->payload = NULL;
  batch->bytes = LM_NULL;
  return LM_OK;
}
