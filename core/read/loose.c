#include "read/loose.h"

#include "parse/number.h"
#include "value/convert.h"

static lm_cell *add_nulls(lm_batch *batch, lm_type type) {
  lm_cell *cells = lm_batch_add(batch, type);
  return cells ? memset(cells, 0, batch->rows * sizeof *cells) : NULL;
}

lm_loose *lm_loose_start(lm_batch *batch) {
  lm_loose *loose = lm_alloc(lm_batch_arena(batch), 1, sizeof *loose);
  if (!loose)
    return NULL;
  *loose = (lm_loose){.batch = batch, .columns.arena = lm_batch_arena(batch)};
  loose->lines = add_nulls(batch, LM_BIGINT);
  loose->raws = add_nulls(batch, LM_TEXT);
  batch->payload = loose;
  return loose->lines && loose->raws ? loose : NULL;
}

bool lm_loose_add(lm_loose *loose, lm_cell name) {
  lm_loose_column column = {
      .name = name, .type = LM_UNTYPED, .cells = add_nulls(loose->batch, LM_TEXT)};
  lm_append(&loose->columns, &column, sizeof column);
  return column.cells && !loose->columns.failed;
}

void lm_loose_meet(lm_loose_column *column, lm_type type, lm_cell text) {
  column->met |= 1U << type;
  column->grouped = column->grouped || (type == LM_TEXT && lm_may_be_grouped(text));
  if (column->type != type)
    column->type = column->type == LM_UNTYPED ? type : lm_common_type(column->type, type);
}

/* Only a plain number may have an exponent: any other spelling is the business of parse_number. */
static const char *read_number(lm_arena *arena, lm_cell text, lm_cell *out) {
  const char *reason = lm_convert(arena, NULL, LM_TEXT, text, LM_NUMERIC, out);
  return reason && lm_has_plain_mantissa(text) ? lm_number_read(arena, text, '.', out) : reason;
}

static const char *type_cell(lm_arena *arena, const lm_zone *zone, lm_cell text, lm_type type,
                             lm_cell *out) {
  if (type == LM_TEXT)
    return lm_text_normalize(arena, text, out);
  if (type == LM_NUMERIC)
    return read_number(arena, text, out);
  if (type == LM_BOOLEAN && text.size == 1 && *text.text && strchr("tf10", *text.text)) {
    *out = lm_number(*text.text == 't' || *text.text == '1');
    return NULL;
  }
  return lm_convert(arena, zone, LM_TEXT, text, type, out);
}

/* `known` is how many of the batch's faults came with it. */
static lm_status type_column(const lm_typing *typing, lm_batch *batch, size_t slot, size_t known,
                             lm_column *out, lm_error *err) {
  lm_arena *arena = lm_batch_arena(batch);
  lm_cell *cells = lm_alloc(arena, batch->rows, sizeof *cells);
  if (!cells)
    return lm_no_memory(err);
  *out = (lm_column){typing->types[slot], cells};
  memcpy(cells, batch->columns[slot].cells, batch->rows * sizeof *cells);
  size_t count;
  const lm_fault *faults = lm_batch_faults(batch, &count);
  for (size_t i = 0; i < known; i++)
    if (faults[i].slot == slot || faults[i].slot == LM_NO_SLOT)
      cells[faults[i].row] = LM_NULL;
  if (out->type == LM_TEXT && typing->is_normal)
    return LM_OK;
  for (size_t row = 0; row < batch->rows; row++) {
    const char *reason =
        cells[row].size ? type_cell(arena, typing->zones[slot], cells[row], out->type, &cells[row])
                        : NULL;
    if (reason) {
      cells[row] = LM_NULL;
      LM_TRY(lm_batch_fault(batch, row, slot, reason, err));
    }
  }
  return LM_OK;
}

lm_status lm_typing_run(lm_step *step, lm_batch *batch, lm_error *err) {
  const lm_typing *typing = (const lm_typing *)step;
  size_t known, width = batch->width;
  lm_batch_faults(batch, &known);
  lm_column *typed = lm_alloc(lm_batch_arena(batch), typing->count, sizeof *typed);
  if (!typed)
    return lm_no_memory(err);
  for (size_t slot = 0; slot < typing->count; slot++)
    LM_TRY(type_column(typing, batch, slot, known, &typed[slot], err));
  const lm_column *earlier = lm_batch_restart(batch, batch->rows);
  for (size_t slot = 0; slot < width; slot++)
    LM_TRY(lm_batch_share(batch, slot < typing->count ? typed[slot] : earlier[slot], err));
  return LM_OK;
}
