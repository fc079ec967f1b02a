#include "change/patch.h"

#include <stdlib.h>

static lm_status misfit(lm_error *err) {
  return lm_fail(err, LM_EIO, "the store is damaged: a change does not fit its table");
}

static bool copy_cells(lm_arena *arena, lm_column from, size_t rows, lm_cell *to) {
  for (size_t row = 0; row < rows; row++) {
    to[row] = from.cells[row];
    if (to[row].size && !lm_is_fixed(from.type) &&
        !(to[row].text = lm_arena_copy(arena, to[row].text, to[row].size)))
      return false;
  }
  return true;
}

lm_status lm_batch_collect(lm_batch *const *parts, size_t count, lm_batch *out, lm_error *err) {
  for (size_t i = 0; i < count; i++) {
    out->rows += parts[i]->rows;
    if (parts[i]->width != parts[0]->width)
      return misfit(err);
  }
  for (size_t slot = 0; count && slot < parts[0]->width; slot++) {
    lm_cell *to = lm_batch_add(out, parts[0]->columns[slot].type);
    for (size_t i = 0; i < count; to += parts[i++]->rows)
      if (!to || !copy_cells(lm_batch_arena(out), parts[i]->columns[slot], parts[i]->rows, to))
        return lm_no_memory(err);
  }
  return LM_OK;
}

static int compare_rows(const void *a, const void *b, void *cells) {
  const lm_cell *ids = cells;
  return lm_compare(LM_BYTES, ids[*(const uint32_t *)a], ids[*(const uint32_t *)b]);
}

lm_status lm_batch_order(lm_batch *batch, lm_error *err) {
  uint32_t *rows = lm_alloc(lm_batch_arena(batch), batch->rows, sizeof *rows);
  if (!rows)
    return lm_no_memory(err);
  for (uint32_t row = 0; row < batch->rows; row++)
    rows[row] = row;
  if (batch->rows)
    qsort_r(rows, batch->rows, sizeof *rows, compare_rows, (void *)batch->columns[0].cells);
  return lm_batch_take(batch, rows, batch->rows, err);
}

bool lm_same_row(const lm_column *a, size_t a_row, const lm_column *b, size_t b_row, size_t width) {
  for (size_t slot = 0; slot < width; slot++) {
    lm_cell one = a[slot].cells[a_row], other = b[slot].cells[b_row];
    if (one.size != other.size || (one.size && !lm_same(a[slot].type, one, other)))
      return false;
  }
  return true;
}

/* The rows that have one id in two batches; LM_NO_ROW where a batch lacks it. */
typedef struct {
  uint32_t a, b;
} pair;

/* Every id of either batch, in order. */
static pair *pair_rows(lm_arena *arena, const lm_batch *a, const lm_batch *b, size_t *count) {
  pair *pairs = lm_alloc(arena, a->rows + b->rows, sizeof *pairs);
  *count = 0;
  for (uint32_t i = 0, j = 0; pairs && (i < a->rows || j < b->rows);) {
    int order = i == a->rows ? 1
                : j == b->rows
                    ? -1
                    : lm_compare(LM_BYTES, a->columns[0].cells[i], b->columns[0].cells[j]);
    pairs[(*count)++] = (pair){order <= 0 ? i : LM_NO_ROW, order >= 0 ? j : LM_NO_ROW};
    i += order <= 0;
    j += order >= 0;
  }
  return pairs;
}

lm_status lm_batch_patch(lm_batch *batch, lm_batch *patch, lm_error *err) {
  if (!patch->rows)
    return LM_OK;
  size_t width = batch->width ? batch->width : patch->width - 1, count, kept = 0;
  if (patch->width < 2 || (width != patch->width && width != patch->width - 1))
    return misfit(err);
  for (size_t slot = 0; slot < batch->width; slot++)
    if (batch->columns[slot].type != patch->columns[slot].type)
      return misfit(err);
  pair *pairs = pair_rows(lm_batch_arena(batch), batch, patch, &count);
  if (!pairs)
    return lm_no_memory(err);
  const lm_cell *gone = patch->columns[patch->width - 1].cells;
  for (size_t i = 0; i < count; i++)
    if (width == patch->width || pairs[i].b == LM_NO_ROW || !gone[pairs[i].b].number)
      pairs[kept++] = pairs[i];
  const lm_column *old = lm_batch_restart(batch, kept), *new = patch->columns;
  for (size_t slot = 0; slot < width; slot++) {
    lm_cell *cells = lm_batch_add(batch, new[slot].type);
    if (!cells)
      return lm_no_memory(err);
    for (size_t i = 0; i < kept; i++)
      cells[i] =
          pairs[i].b == LM_NO_ROW ? old[slot].cells[pairs[i].a] : new[slot].cells[pairs[i].b];
  }
  return lm_batch_hold(batch, patch, err);
}

lm_status lm_batch_difference(lm_batch *from, lm_batch *to, lm_batch *patch, lm_error *err) {
  const lm_batch *shape = to->rows ? to : from;
  if (from->rows && to->rows && from->width != to->width)
    return misfit(err);
  size_t count;
  pair *pairs = pair_rows(lm_batch_arena(patch), from, to, &count);
  if (!pairs)
    return lm_no_memory(err);
  for (size_t i = 0; i < count; i++)
    if (pairs[i].a == LM_NO_ROW || pairs[i].b == LM_NO_ROW ||
        !lm_same_row(from->columns, pairs[i].a, to->columns, pairs[i].b, to->width))
      pairs[patch->rows++] = pairs[i];
  for (size_t slot = 0; slot <= shape->width; slot++) {
    bool last = slot == shape->width;
    lm_cell *cells = lm_batch_add(patch, last ? LM_BOOLEAN : shape->columns[slot].type);
    if (!cells)
      return lm_no_memory(err);
    for (size_t i = 0; i < patch->rows; i++) {
      if (last)
        cells[i] = lm_number(pairs[i].b == LM_NO_ROW);
      else if (pairs[i].b != LM_NO_ROW)
        cells[i] = to->columns[slot].cells[pairs[i].b];
      else
        cells[i] = slot ? LM_NULL : from->columns[0].cells[pairs[i].a];
    }
  }
  LM_TRY(lm_batch_hold(patch, from, err));
  return lm_batch_hold(patch, to, err);
}
