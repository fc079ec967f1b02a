#include "read/csv.h"

#include <strings.h>

enum {
  BLOCK = 256 << 10,
  BLOCK_OVERHEAD = 256,    /* Left for the arena, whose blocks are powers of two. */
  COLUMN_BYTES = 16 << 10, /* A batch outgrows a block, and the cache, only for its many columns. */
  SAMPLE_BYTES = 256 << 10,
};

static const char mark[] = {'\xEF', '\xBB', '\xBF'};

/* The input is read into blocks, which batches hold and nobody changes. A batch lies in one. */
struct lm_csv {
  lm_shared shared;
  lm_input *input;
  const char *name;
  lm_splitter *split;
  lm_shared *block;
  const char *kept; /* Where the batch being made starts. */
  const char *at, *end;
  int64_t line;
  uint64_t size, rows; /* The bytes up to `end`, and the rows given. */
  uint64_t body_end;   /* Past the whole line end of the body. */
  lm_csv_body body;
  bool ended;
};

/* Starts a new block with the bytes from `kept` on, and fills the rest of it. */
static lm_status refill(lm_csv *csv, lm_error *err) {
  size_t kept = (size_t)(csv->end - csv->kept), done = (size_t)(csv->at - csv->kept), got;
  size_t capacity = BLOCK;
  while (capacity < 2 * kept + BLOCK_OVERHEAD)
    capacity *= 2;
  capacity = lm_min(capacity - BLOCK_OVERHEAD, done + LM_CSV_MAX_ROW + BLOCK);
  lm_shared *block = lm_shared_new(sizeof *block, NULL);
  char *bytes = block ? lm_alloc(&block->arena, capacity + 1, 1) : NULL;
  lm_status status = bytes ? lm_input_fill(csv->input, bytes + kept, capacity - kept, &got, err)
                           : lm_no_memory(err);
  if (status != LM_OK) {
    lm_release(block);
    return status;
  }
  memcpy(bytes, csv->kept, kept);
  bytes[kept + got] = '\n';
  lm_release(csv->block);
  csv->block = block;
  csv->kept = bytes;
  csv->at = bytes + done;
  csv->end = bytes + kept + got;
  csv->size += got;
  csv->ended = kept + got < capacity;
  return LM_OK;
}

static void close_csv(void *object) {
  lm_csv *csv = object;
  lm_release(csv->block);
  lm_release(csv->input);
}

lm_status lm_csv_open(lm_input *input, const char *name, lm_splitter *split, lm_csv **out,
                      lm_error *err) {
  lm_csv *csv = *out = lm_shared_new(sizeof *csv, close_csv);
  if (!csv || !(csv->name = lm_arena_copy(&csv->shared.arena, name, strlen(name))))
    return lm_no_memory(err);
  csv->input = lm_retain(input);
  csv->split = split;
  csv->kept = csv->at = csv->end = "";
  csv->line = 1;
  LM_TRY(refill(csv, err));
  while ((size_t)(csv->end - csv->at) >= sizeof mark && !memcmp(csv->at, mark, sizeof mark))
    csv->at += sizeof mark;
  return LM_OK;
}

/* Whether more input could change what is made of the byte at `at`: a CR needs the next. */
static bool needs_more(const lm_csv *csv, const char *at) {
  return at + 1 >= csv->end && !csv->ended;
}

static bool is_done(const lm_csv *csv) {
  return csv->at == csv->end && csv->ended;
}

static void pass_line_end(lm_csv *csv, const char *at, size_t lines) {
  at += at[0] == '\r' && at[1] == '\n' ? 2 : 1;
  csv->at = at < csv->end ? at : csv->end;
  csv->line += (int64_t)lines;
}

lm_status lm_csv_seek(lm_csv *csv, int64_t line, lm_error *err) {
  while (csv->line < line && !is_done(csv)) {
    csv->kept = csv->at = lm_line_end(csv->at);
    if (needs_more(csv, csv->at))
      LM_TRY(refill(csv, err));
    else
      pass_line_end(csv, csv->at, 1);
  }
  return LM_OK;
}

/* Describes the row at the reader's position, without passing it. */
static inline lm_status split_row(lm_csv *csv, char separator, uint32_t *ends, size_t capacity,
                                  lm_row *row, lm_error *err) {
  for (;;) {
    size_t size = (size_t)(csv->end - csv->at);
    csv->split(csv->at, size, separator, ends, capacity, row);
    if (!needs_more(csv, csv->at + row->seen) || size > LM_CSV_MAX_ROW + 1)
      break;
    LM_TRY(refill(csv, err));
  }
  if (row->size > LM_CSV_MAX_ROW)
    return lm_fail(err, LM_EINPUT, "%s:%lld: the row is longer than %d MiB, which is the limit",
                   csv->name, (long long)csv->line, LM_CSV_MAX_ROW >> 20);
  return LM_OK;
}

/* In a table of one column, "" is how a row that holds a null is written. */
static inline bool is_blank(const char *text, const lm_row *row, lm_csv_layout layout) {
  char first = text[text[0] == '"'];
  if ((uint8_t)first > '"' && first != layout.separator)
    return false;
  return lm_cells_are_empty(text, row->size, layout.separator) &&
         !(layout.width == 1 && memchr(text, '"', row->size));
}

/* Files that were put end to end, and reports in pages, have their header again further down. */
static inline bool is_header(const char *text, size_t size, lm_cell header) {
  size_t before = text[0] == mark[0] && size > sizeof mark && !memcmp(text, mark, sizeof mark)
                      ? sizeof mark
                      : 0;
  return size - before == header.size && header.size &&
         !memcmp(text + before, header.text, header.size);
}

/* Judges a row that does not have just the layout's cells. */
static void judge_width(const char *text, const uint32_t *ends, lm_csv_layout layout, lm_row *row) {
  if (row->cells > layout.width && row->cells <= layout.padded) {
    uint32_t rest = ends[layout.width - 1];
    if (lm_cells_are_empty(text + rest, row->size - rest, layout.separator))
      return;
  }
  row->flaw = LM_ROW_WIDTH;
  if (row->lines == 1)
    return;
  /* If its first line would be a whole row but for a quote, that quote was left open, and a stray
   * one in a later row closed it. */
  size_t size = (size_t)(lm_line_end(text) - text), cells = 1;
  for (size_t at = 0; at < size; at++)
    cells += text[at] == layout.separator;
  if (cells >= layout.width && cells <= lm_max(layout.width, layout.padded))
    *row = (lm_row){.size = (uint32_t)size, .lines = 1, .flaw = LM_ROW_OPEN_QUOTE};
}

bool lm_csv_is_totals(const char *text, size_t size, char separator) {
  static const char *const labels[] = {"totals", "total", "grand total"};
  const char *at = text, *end = text + size;
  while (at < end && (*at == separator || *at == ' ' || *at == '"'))
    at++;
  size_t label = 0;
  for (size_t i = 0; i < sizeof labels / sizeof *labels && !label; i++)
    label = strncasecmp(at, labels[i], strlen(labels[i])) ? 0 : strlen(labels[i]);
  at += label + strspn(at + label, ": \"");
  if (!label || *at != separator)
    return false;
  bool figures = false;
  for (; at < end; at++) {
    if ((*at | ' ') >= 'a' && (*at | ' ') <= 'z')
      return false;
    figures |= lm_is_digit(*at);
  }
  return figures;
}

static bool ends_in_totals(const lm_csv *csv, const lm_batch *batch) {
  const lm_csv_rows *found = batch->payload;
  const lm_csv_row *last = &found->rows[batch->rows - 1];
  return found->layout.totals != LM_TOTALS_KEEP &&
         lm_csv_is_totals(csv->kept + last->start, last->split.size, found->layout.separator);
}

static void settle_totals(lm_batch *batch, size_t *skipped) {
  const lm_csv_rows *found = batch->payload;
  found->rows[batch->rows - 1].split.flaw = LM_ROW_TOTALS;
  batch->rows -= found->layout.totals == LM_TOTALS_SKIP;
  *skipped += found->layout.totals == LM_TOTALS_SKIP;
}

/* Whether the last row of a batch that is full ends a part of the table. */
static lm_status look_for_break(lm_csv *csv, lm_csv_layout layout, size_t blanks, size_t *skipped,
                                bool *breaks, lm_error *err) {
  while (!(*breaks = is_done(csv)) && csv->at - csv->kept <= LM_CSV_MAX_ROW) {
    lm_row next;
    LM_TRY(split_row(csv, layout.separator, NULL, 0, &next, err));
    bool blank = is_blank(csv->at, &next, layout);
    *breaks = blank ? ++blanks > layout.spacing : is_header(csv->at, next.size, layout.header);
    if (*breaks || !blank)
      break;
    pass_line_end(csv, csv->at + next.size, next.lines);
    ++*skipped;
  }
  return LM_OK;
}

/* Makes a batch with room for `rows` rows, and for `ends` ends. */
static lm_status start_batch(lm_csv_layout layout, size_t rows, size_t ends, lm_batch **out,
                             lm_error *err) {
  lm_batch *batch = *out = lm_batch_new(0);
  lm_csv_rows *found = batch ? lm_alloc(lm_batch_arena(batch), 1, sizeof *found) : NULL;
  if (!found)
    return lm_no_memory(err);
  batch->payload = found;
  found->layout = layout;
  /* Clearing takes the memory back from another core's cache faster than filling it would. */
  found->rows = lm_alloc_zeros(lm_batch_arena(batch), rows, sizeof *found->rows);
  found->ends = lm_alloc_zeros(lm_batch_arena(batch), ends + LM_SPLIT_SLACK, sizeof *found->ends);
  return found->rows && found->ends ? LM_OK : lm_no_memory(err);
}

static lm_status end_batch(const lm_csv *csv, lm_batch *batch, lm_error *err) {
  batch->bytes = lm_text_until(csv->kept, csv->at);
  return lm_batch_hold(batch, csv->block, err);
}

/* Whether a batch of `count` rows, at least one, should end. One that is half full ends with its
 * block, rather than be copied to the next. */
static inline bool is_full(const lm_csv *csv, size_t count, size_t bytes) {
  size_t size = (size_t)(csv->at - csv->kept), left = (size_t)(csv->end - csv->at);
  return size >= bytes / 2 && (size >= bytes || (!csv->ended && left * count < 2 * size));
}

/* It may leave the batch empty before the end. */
static lm_status fill_batch(lm_csv *csv, size_t rows, size_t bytes, lm_batch *batch,
                            size_t *skipped, lm_error *err) {
  const lm_csv_rows *found = batch->payload;
  lm_csv_layout layout = found->layout;
  size_t count = 0, blanks = 0;
  bool is_judged = true; /* Whether its last row has been, as totals. */
  csv->kept = csv->at;
  while (count < rows && (!count || !is_full(csv, count, bytes)) && !is_done(csv)) {
    lm_csv_row *row = &found->rows[count];
    uint32_t *ends = found->ends + count * layout.width;
    LM_TRY(split_row(csv, layout.separator, ends, layout.width, &row->split, err));
    row->start = (uint32_t)(csv->at - csv->kept);
    row->line = csv->line;
    bool blank = is_blank(csv->at, &row->split, layout);
    bool skips = blank || is_header(csv->at, row->split.size, layout.header);
    if (!skips && !row->split.flaw && row->split.cells != layout.width)
      judge_width(csv->at, ends, layout, &row->split);
    pass_line_end(csv, csv->at + row->split.size, row->split.lines);
    *skipped += skips;
    batch->rows = count + !skips;
    blanks = blank ? blanks + 1 : 0;
    bool breaks = blank ? blanks > layout.spacing : skips;
    if (breaks && !is_judged && ends_in_totals(csv, batch))
      settle_totals(batch, skipped);
    is_judged = skips && (is_judged || breaks);
    if (!(count = batch->rows))
      csv->kept = csv->at;
  }
  bool breaks = false;
  if (!is_judged && ends_in_totals(csv, batch))
    LM_TRY(look_for_break(csv, layout, blanks, skipped, &breaks, err));
  if (breaks)
    settle_totals(batch, skipped);
  return LM_OK;
}

/* Takes the body to the last row of a batch that belongs to it, if any does. */
static void extend_body(lm_csv *csv, const lm_batch *batch) {
  const lm_csv_rows *found = batch->payload;
  for (size_t count = batch->rows; count; count--) {
    const lm_csv_row *row = &found->rows[count - 1];
    const char *text = csv->kept + row->start, *end = text + row->split.size;
    if (!row->split.flaw && !lm_csv_is_totals(text, row->split.size, found->layout.separator)) {
      csv->body = (lm_csv_body){csv->size - (uint64_t)(csv->end - end) + 1, csv->rows + count};
      csv->body_end = csv->body.size + (end[0] == '\r' && end[1] == '\n');
      break;
    }
  }
  csv->rows += batch->rows;
}

lm_csv_body lm_csv_body_of(const lm_csv *csv) {
  return csv->body_end < csv->size ? csv->body : (lm_csv_body){0};
}

lm_status lm_csv_next(lm_csv *csv, lm_csv_layout layout, size_t rows, size_t bytes, lm_batch **out,
                      size_t *skipped, lm_error *err) {
  bytes = lm_min(bytes, lm_max(BLOCK, layout.width * COLUMN_BYTES));
  rows = lm_min(rows, bytes / layout.width + 1);
  LM_TRY(start_batch(layout, rows, rows * layout.width, out, err));
  do
    LM_TRY(fill_batch(csv, rows, bytes, *out, skipped, err));
  while (!(*out)->rows && !is_done(csv));
  extend_body(csv, *out);
  if ((*out)->rows)
    return end_batch(csv, *out, err);
  lm_release(*out);
  *out = NULL;
  return LM_OK;
}

lm_status lm_csv_sample(lm_csv *csv, char separator, size_t rows, lm_batch **out, lm_error *err) {
  lm_csv_layout layout = {.separator = separator};
  size_t used = 0, room = 2 * (size_t)LM_CSV_MAX_COLUMNS + 1;
  LM_TRY(start_batch(layout, rows, 2 * room, out, err));
  lm_batch *batch = *out;
  const lm_csv_rows *found = batch->payload;
  int64_t line = csv->line;
  csv->kept = csv->at;
  while (batch->rows < rows && used < room && !is_done(csv)) {
    lm_csv_row *row = &found->rows[batch->rows];
    LM_TRY(split_row(csv, separator, found->ends + used, room, &row->split, err));
    row->start = (uint32_t)(csv->at - csv->kept);
    row->line = csv->line;
    if (!is_blank(csv->at, &row->split, layout)) {
      row->split.cells = (uint32_t)lm_min(row->split.cells, LM_CSV_MAX_COLUMNS + 1);
      used += row->split.cells;
      batch->rows++;
    }
    pass_line_end(csv, csv->at + row->split.size, row->split.lines);
    if (batch->rows && csv->at - csv->kept > SAMPLE_BYTES)
      break;
  }
  LM_TRY(end_batch(csv, batch, err));
  csv->at = csv->kept;
  csv->line = line;
  return LM_OK;
}
