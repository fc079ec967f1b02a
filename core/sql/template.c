#include "sql/template.h"

#include "sql/strings.h"
#include "value/decimal.h"
#include "value/list.h"
#include "value/print.h"
#include "value/text.h"

#include <float.h>

/* Both sides need LM_SLACK. */
static inline void put(lm_buffer *out, lm_cell text) {
  char *room = lm_buffer_room(out, text.size);
  if (room)
    lm_buffer_keep(out, lm_copy(room, lm_readable(text), text.size));
}

static void put_many(lm_buffer *out, char byte, size_t count) {
  char *room = count ? lm_buffer_room(out, count) : NULL;
  if (room)
    lm_buffer_keep(out, (char *)memset(room, byte, count) + count);
}

/* `tail` more bytes follow the text. Returns how many spaces are to follow those. */
static inline size_t put_padded(lm_buffer *out, const lm_blank *blank, lm_cell text, size_t tail) {
  size_t missing = blank->width - lm_min(blank->width, text.size + tail);
  if (missing && blank->padding != '-') {
    size_t sign = blank->padding == '0' && text.text[0] == '-';
    put(out, lm_text(text.text, sign));
    put_many(out, blank->padding, missing);
    text = lm_text(text.text + sign, text.size - sign);
  }
  put(out, text);
  return blank->padding == '-' ? missing : 0;
}

static const char *put_number(lm_buffer *out, const lm_blank *blank, lm_type type, lm_cell number) {
  size_t whole = 0, tail = 0, point = 0;
  if (blank->places || type == LM_NUMERIC) {
    whole = lm_whole_digits(number);
    point = blank->places && whole + (number.text[0] == '-') == number.size;
    tail = (number.text[0] == '-') + whole + (blank->places > 0) + blank->places - number.size;
  }
  if (whole + blank->places > DBL_DIG || tail > blank->places + 1)
    return "has more digits than a float";
  size_t spaces = put_padded(out, blank, number, tail);
  put_many(out, '.', point);
  put_many(out, '0', tail - point);
  put_many(out, ' ', spaces);
  return NULL;
}

static const char *fill(lm_buffer *out, const lm_blank *blank, lm_type type, lm_cell cell) {
  static const char zero[1 + LM_SLACK] = "0";
  char spelled[LM_FIXED_PRINT + LM_SLACK];
  bool is_null = !cell.size;
  cell = lm_is_fixed(type) && !is_null
             ? lm_text_until(spelled, lm_print_fixed(spelled, type, cell.number))
             : lm_unmarked(cell);
  if (blank->filling == LM_FILL_NUMBER)
    return put_number(out, blank, type, is_null ? lm_text(zero, 1) : cell);
  if (blank->filling == LM_FILL_TEXT) {
    cell = lm_text(lm_readable(cell), strnlen(lm_readable(cell), cell.size));
    put_many(out, ' ', put_padded(out, blank, cell, 0));
  } else if (is_null || (cell.size && type != LM_BIGINT)) {
    lm_print_json_text(out, cell);
  } else {
    lm_append(out, cell.size ? cell.text : "\"\"", cell.size ? cell.size : 2);
  }
  return NULL;
}

/* A column counts once, however many blanks it fills. */
static size_t input_bytes(const lm_template *self, const lm_batch *batch) {
  size_t bytes = 0;
  for (size_t i = 0; i < self->count; i++) {
    size_t slot = self->blanks[i].slot, first = 0;
    while (self->blanks[first].slot != slot)
      first++;
    for (size_t row = 0; first == i && row < batch->rows; row++)
      bytes += batch->columns[slot].cells[row].size;
  }
  return bytes;
}

static const char *fill_row(const lm_template *self, const lm_batch *batch, size_t row,
                            size_t allowed, lm_buffer *out) {
  size_t end = lm_min(allowed, out->size + LM_MAX_CELL);
  const char *reason = NULL;
  put(out, self->start);
  for (const lm_blank *blank = self->blanks; blank < self->blanks + self->count && !reason;
       blank++) {
    lm_column column = batch->columns[blank->slot];
    reason = fill(out, blank, column.type, column.cells[row]);
    put(out, blank->after);
    reason = out->size > end ? "is too long for its batch" : reason;
  }
  return out->failed ? lm_out_of_memory : reason;
}

lm_status lm_template_run(lm_step *step, lm_batch *batch, lm_error *err) {
  const lm_template *self = (const lm_template *)step;
  size_t allowed = input_bytes(self, batch) + LM_MOST_ADDED_BYTES;
  lm_buffer text = {.arena = lm_batch_arena(batch)};
  lm_cell *cells = lm_batch_add(batch, LM_TEXT);
  const char *reason = cells ? NULL : lm_out_of_memory;
  for (size_t row = 0; row < batch->rows && !reason; row++) {
    size_t start = text.size;
    reason = fill_row(self, batch, row, allowed, &text);
    cells[row] = lm_text_since(&text, start);
  }
  for (size_t row = 0; row < batch->rows && !reason; row++)
    reason = lm_sql_check_normal(text.arena, cells[row]);
  return lm_sql_check_result(reason, err);
}
