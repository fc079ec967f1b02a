#include "write/csv.h"

#include "base/vector.h"
#include "value/list.h"
#include "value/print.h"

typedef enum {
  FIELD_TEXT,   /* May need quotes, and may be a formula. */
  FIELD_TYPED,  /* May need quotes. */
  FIELD_PLAIN,  /* Is copied. */
  FIELD_NUMBER, /* Is printed. */
} field_kind;

typedef struct {
  field_kind kind;
  lm_type type;
  const lm_cell *cells;
} field;

/* The most that a text adds to twice its size: two quotes, an apostrophe and a separator. */
enum { OVERHEAD = 4 };

/* A blank at either end needs quotes, or readers that trim, like ours, would lose it. */
enum { BLANK = 1, STARTS_FORMULA = 2 };
static const uint8_t EDGES[256] = {
    [' '] = BLANK,          ['\t'] = BLANK | STARTS_FORMULA, ['\r'] = STARTS_FORMULA,
    ['='] = STARTS_FORMULA, ['@'] = STARTS_FORMULA,          ['+'] = STARTS_FORMULA,
    ['-'] = STARTS_FORMULA};

static bool is_formula(lm_cell text) {
  static const char harmless[] = "0123456789 .,()/-";
  if (text.text[0] != '+' && text.text[0] != '-')
    return EDGES[(uint8_t)text.text[0]] & STARTS_FORMULA;
  for (size_t at = 1; at < text.size; at++)
    if (!memchr(harmless, text.text[at], sizeof harmless - 1))
      return true;
  return false;
}

/* Copies 16 bytes, and tells which of them need quotes. */
static inline uint32_t copy_vector(char *to, const char *from) {
  lm_vector bytes = lm_load_vector(from);
  memcpy(to, &bytes, sizeof bytes);
  return lm_vector_bits((bytes == ',') | (bytes == '"') | (bytes == '\n') | (bytes == '\r'));
}

/* Copies the text, unless it turns out to need quotes. */
static inline bool copy_bare(char *to, lm_cell text) {
  size_t at = 0;
  for (; text.size - at > 16; at += 16)
    if (copy_vector(to + at, text.text + at))
      return false;
  return !(copy_vector(to + at, text.text + at) & ((1U << (text.size - at)) - 1));
}

/* Copies the text with its quotes doubled. */
static char *put_escaped(char *to, lm_cell text) {
  for (size_t at = 0; at < text.size; at += 16) {
    const char *from = text.text + at;
    size_t size = lm_min(text.size - at, 16);
    uint32_t quotes = lm_vector_bits(lm_load_vector(from) == '"') & lm_vector_mask(size);
    memcpy(to, from, 16);
    for (; quotes; quotes &= quotes - 1) {
      int quote = __builtin_ctz(quotes);
      memcpy(++to + quote, from + quote, 16);
    }
    to += size;
  }
  return to;
}

static char *put_quoted(char *to, lm_cell text, bool guard) {
  *to++ = '"';
  *to = '\'';
  to = put_escaped(to + guard, text);
  *to++ = '"';
  return to;
}

/* `guarded` is NULL where formulas are left alone. */
static inline char *put_text(char *to, lm_cell text, size_t *guarded) {
  uint8_t first = EDGES[(uint8_t)text.text[0]], last = EDGES[(uint8_t)text.text[text.size - 1]];
  if (__builtin_expect(!(first | (last & BLANK)), 1))
    return copy_bare(to, text) ? to + text.size : put_quoted(to, text, false);
  bool guard = guarded && is_formula(text);
  if (guard)
    ++*guarded;
  *to = '\'';
  if (((guard ? last : first | last) & BLANK) || !copy_bare(to + guard, text))
    return put_quoted(to, text, guard);
  return to + guard + text.size;
}

/* The text of a column of lists or conflicts, or NULL. */
static const lm_cell *spell(lm_batch *batch, lm_column column) {
  static const char no_conflicts[2 + LM_SLACK] = "{}";
  lm_cell null = column.type == LM_CONFLICTS ? lm_text(no_conflicts, 2) : LM_NULL;
  lm_cell *cells = lm_alloc(lm_batch_arena(batch), batch->rows, sizeof *cells);
  lm_buffer text = {.arena = lm_batch_arena(batch)};
  for (size_t row = 0; cells && row < batch->rows; row++) {
    cells[row] = null;
    if (!column.cells[row].size)
      continue;
    size_t start = text.size;
    lm_print(&text, column.type, column.cells[row]);
    if (text.failed)
      return NULL;
    /* The buffer may move on, but what it leaves behind lasts as long as the arena. */
    if (text.size > start)
      cells[row] = lm_text(text.bytes + start, text.size - start);
  }
  return cells;
}

static field plan_field(lm_batch *batch, lm_column column, bool verbatim) {
  field planned = {FIELD_TYPED, column.type, column.cells};
  if (column.type == LM_CONFLICTS || column.type >= LM_LIST)
    planned.cells = spell(batch, column);
  if (lm_is_fixed(column.type))
    planned.kind = FIELD_NUMBER;
  else if (column.type == LM_NUMERIC)
    planned.kind = FIELD_PLAIN;
  else if (!verbatim && (column.type == LM_TEXT || column.type == LM_LIST + LM_TEXT))
    planned.kind = FIELD_TEXT;
  return planned;
}

static size_t most_bytes(field column, size_t rows) {
  if (column.kind == FIELD_NUMBER)
    return rows * (LM_FIXED_PRINT + 1);
  size_t size = 0;
  for (size_t row = 0; row < rows; row++)
    size += column.cells[row].size;
  return 2 * size + rows * OVERHEAD;
}

static char *put_rows(char *to, const field *fields, size_t width, size_t rows, size_t *guarded) {
  for (size_t row = 0; row < rows; row++) {
    /* An empty line would be no row at all. */
    if (width == 1 && !fields->cells[row].size)
      to = stpcpy(to, "\"\"");
    for (const field *column = fields; column < fields + width; column++) {
      lm_cell cell = column->cells[row];
      if (cell.size && column->kind <= FIELD_TYPED)
        to = put_text(to, cell, column->kind == FIELD_TEXT ? guarded : NULL);
      else if (cell.size && column->kind == FIELD_PLAIN)
        to = lm_copy(to, cell.text, cell.size);
      else if (cell.size)
        to = lm_print_fixed(to, column->type, cell.number);
      *to++ = ',';
    }
    to[-1] = '\n';
  }
  return to;
}

lm_status lm_write_csv_run(lm_step *step, lm_batch *batch, lm_error *err) {
  const lm_write_csv *csv = (lm_write_csv *)step;
  size_t width = csv->slots.count, size = 0, guarded = 0;
  batch->bytes = LM_NULL;
  if (!width || !batch->rows)
    return LM_OK;
  lm_arena *arena = lm_batch_arena(batch);
  field *fields = lm_alloc(arena, width, sizeof *fields);
  if (!fields)
    return lm_no_memory(err);
  for (size_t i = 0; i < width; i++) {
    fields[i] = plan_field(batch, batch->columns[csv->slots.at[i]], csv->verbatim);
    if (!fields[i].cells)
      return lm_no_memory(err);
    size += most_bytes(fields[i], batch->rows);
  }
  char *start = lm_reserve(arena, size);
  if (!start)
    return lm_no_memory(err);
  char *end = put_rows(start, fields, width, batch->rows, &guarded);
  lm_commit(arena, end);
  batch->bytes = lm_text_until(start, end);
  lm_step_count(step, 0, guarded);
  return LM_OK;
}
