#include "write/table.h"

#include "value/print.h"
#include "write/display.h"

enum { GAP = 2 };

/* Leaves in `shown` only this cell, and returns its width. */
static size_t show(lm_column column, size_t row, lm_buffer *printed, lm_buffer *shown) {
  printed->size = shown->size = 0;
  lm_print(printed, column.type, column.cells[row]);
  shown->failed |= printed->failed;
  return printed->size ? lm_display(shown, lm_text(printed->bytes, printed->size), false) : 0;
}

lm_status lm_table_widen(lm_batch *batch, size_t slot, size_t *width, lm_error *err) {
  lm_buffer printed = {.arena = lm_batch_arena(batch)}, shown = printed;
  for (size_t row = 0; row < batch->rows; row++) {
    size_t own = show(batch->columns[slot], row, &printed, &shown);
    *width = own <= LM_WIDEST_CELL ? lm_max(*width, own) : *width;
  }
  return shown.failed ? lm_no_memory(err) : LM_OK;
}

lm_status lm_write_table_run(lm_step *step, lm_batch *batch, lm_error *err) {
  const lm_write_table *self = (const lm_write_table *)step;
  lm_buffer out = {.arena = lm_batch_arena(batch)}, printed = out, shown = out;
  for (size_t row = 0; row < batch->rows; row++) {
    for (size_t i = 0, indent = 0; i < self->slots.count; i++) {
      size_t width = show(batch->columns[self->slots.at[i]], row, &printed, &shown);
      char *to = shown.size ? lm_buffer_room(&out, indent + shown.size) : NULL;
      if (to) {
        lm_buffer_keep(&out,
                       mempcpy((char *)memset(to, ' ', indent) + indent, shown.bytes, shown.size));
        indent = 0;
      }
      indent += self->widths[i] - lm_min(width, self->widths[i]) + GAP;
    }
    lm_append_string(&out, "\n");
  }
  batch->bytes = lm_text(out.bytes, out.size);
  return out.failed || shown.failed ? lm_no_memory(err) : LM_OK;
}
