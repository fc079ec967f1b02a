#include "write/json.h"

#include "value/list.h"
#include "value/print.h"

static void put_layout(lm_buffer *out, lm_cell text) {
  char *room = lm_buffer_room(out, text.size);
  if (room)
    lm_buffer_keep(out, lm_copy(room, text.text, text.size));
}

static void put_scalar(lm_buffer *out, lm_type type, lm_cell cell) {
  char *to;
  if (!cell.size || !lm_is_fixed(type)) {
    lm_print_json_text(out, cell);
  } else if ((to = lm_buffer_room(out, LM_FIXED_PRINT + 2))) {
    *to++ = '"';
    to = lm_print_fixed(to, type, cell.number);
    *to++ = '"';
    lm_buffer_keep(out, to);
  }
}

static void put_list(lm_buffer *out, lm_type item_type, lm_cell list) {
  lm_append_string(out, "[");
  for (lm_cell item; lm_list_next(&list, item_type, &item);) {
    put_scalar(out, item_type, item);
    lm_append(out, ", ", list.size ? 2 : 0);
  }
  lm_append_string(out, "]");
}

static void put_conflicts(lm_buffer *out, lm_buffer *scratch, lm_cell conflicts) {
  scratch->size = 0;
  lm_print(scratch, LM_CONFLICTS, conflicts);
  lm_print_json_text(out, lm_text(scratch->bytes, scratch->size));
}

/* Enough unless much has to be escaped, in which case the buffer grows. */
static size_t likely_bytes(const lm_write_json *json, const lm_batch *batch) {
  size_t size = json->after.size * batch->rows;
  for (size_t i = 0; i < json->slots.count; i++) {
    lm_column column = batch->columns[json->slots.at[i]];
    size_t growth = column.type <= LM_NUMERIC ? 1 : 4;
    for (size_t row = 0; row < batch->rows; row++)
      size += json->before[i].size + column.cells[row].size * growth + sizeof "null";
  }
  return size;
}

lm_status lm_write_json_run(lm_step *step, lm_batch *batch, lm_error *err) {
  const lm_write_json *json = (lm_write_json *)step;
  lm_buffer out = {.arena = lm_batch_arena(batch)}, scratch = out;
  if (!lm_buffer_room(&out, likely_bytes(json, batch)))
    return lm_no_memory(err);
  for (size_t row = 0; row < batch->rows; row++) {
    for (size_t i = 0; i < json->slots.count; i++) {
      lm_column column = batch->columns[json->slots.at[i]];
      lm_cell cell = column.cells[row];
      put_layout(&out, json->before[i]);
      if (column.type == LM_CONFLICTS)
        put_conflicts(&out, &scratch, cell);
      else if (column.type >= LM_LIST && cell.size)
        put_list(&out, lm_item_type(column.type), cell);
      else
        put_scalar(&out, column.type, cell);
    }
    put_layout(&out, json->after);
  }
  batch->bytes = lm_text(out.bytes, out.size);
  return out.failed || scratch.failed ? lm_no_memory(err) : LM_OK;
}
