/* Reads any bytes as CSV. Both splitters must give the same rows however the batches are cut, and
 * every cell must be UTF-8. The first byte chooses the options. */
#include "read/csv.h"

#include "reading.h"

static void record(const lm_batch *batch, lm_buffer *log) {
  size_t count, next = 0;
  const lm_fault *faults = lm_batch_faults(batch, &count);
  for (size_t row = 0; row < batch->rows; row++) {
    for (size_t slot = 0; slot < batch->width; slot++) {
      lm_cell cell = batch->columns[slot].cells[row];
      lm_append(log, &cell.size, sizeof cell.size);
      if (batch->columns[slot].type == LM_TEXT) {
        require_utf8(cell);
        lm_append(log, cell.text, cell.size);
      } else {
        lm_append(log, &cell.number, sizeof cell.number);
      }
    }
    if (next < count && faults[next].row == row)
      lm_append_string(log, faults[next++].reason);
  }
  require(next == count);
}

static void sample(lm_csv *csv, char separator) {
  lm_batch *batch;
  lm_error err;
  require(lm_csv_sample(csv, separator, 1, &batch, &err) == LM_OK);
  const lm_csv_rows *found = batch->payload;
  const lm_csv_row *row = found->rows;
  for (uint32_t i = 0, start = 0; batch->rows && !row->split.flaw && i < row->split.cells; i++) {
    lm_cell raw = lm_text(batch->bytes.text + row->start + start, found->ends[i] - start), cell;
    require(lm_csv_sample_cell(batch, raw, &cell, &err) == LM_OK);
    start = found->ends[i] + 1;
  }
  lm_release(batch);
}

static void read_all(const uint8_t *data, size_t size, bool portable, size_t rows, lm_buffer *log) {
  size_t width = 1 + (data[0] >> 2 & 3), skipped = 0;
  lm_csv_layout layout = {",;\t "[data[0] & 3],      width,    width + (data[0] >> 4 & 1),
                          (lm_csv_totals)(size % 3), size % 2, lm_text("a,b", 3)};
  lm_csv_cells cells = {.trim = data[0] >> 5 & 1};
  lm_input *input = input_of(data + 1, size - 1);

  lm_csv *csv;
  lm_error err;
  require(lm_csv_open(input, "fuzz", lm_choose_splitter(portable), &csv, &err) == LM_OK);
  require(lm_csv_seek(csv, 1 + (data[0] >> 6), &err) == LM_OK);
  if (portable)
    sample(csv, layout.separator);
  for (;;) {
    lm_batch *batch;
    require(lm_csv_next(csv, layout, rows, 1 << 20, &batch, &skipped, &err) == LM_OK);
    if (!batch)
      break;
    require(lm_csv_cells_run(&cells.step, batch, &err) == LM_OK);
    record(batch, log);
    lm_release(batch);
  }
  lm_append(log, &skipped, sizeof skipped);
  lm_release(csv);
  lm_release(input);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  if (!size)
    return 0;
  lm_arena arena = {0};
  lm_buffer one = {.arena = &arena}, other = {.arena = &arena};
  read_all(data, size, false, 64, &one);
  read_all(data, size, true, 3, &other);
  require(one.size == other.size && !memcmp(one.bytes, other.bytes, one.size));
  lm_arena_free(&arena);
  return 0;
}
