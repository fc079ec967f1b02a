#include "fuse/cells.h"

#include "fuse/decisions.h"
#include "fuse/gap.h"
#include "fuse/review.h"
#include "value/conflicts.h"
#include "value/convert.h"
#include "value/print.h"

/* A source's values past this many are cut short. */
enum { MOST_VALUES = 20 };

typedef struct {
  lm_cell id, key, entries;
  const lm_listed_column *column;
} dispute;

static void find_disputes(const lm_cells *cells, const lm_batch *batch, lm_buffer *found) {
  const lm_column *in = batch->columns;
  for (size_t row = 0; row < batch->rows; row++) {
    for (lm_cell conflicts = in [cells->conflicts].cells[row], name; conflicts.size;) {
      dispute one = {in[cells->id].cells[row], in[cells->key].cells[row],
                     lm_conflict_next_column(&conflicts, &name), NULL};
      for (size_t i = 0; i < cells->column_count && !one.column; i++)
        one.column = lm_same_text(cells->columns[i].name, name) ? &cells->columns[i] : NULL;
      if (one.column && (!cells->party.size || lm_takes_part(cells->party, one.entries)))
        lm_append(found, &one, sizeof one);
    }
  }
}

static lm_cell values_of(lm_cell source, lm_cell entries, lm_buffer *text) {
  lm_cell seen[MOST_VALUES];
  size_t count = 0, start = text->size;
  bool more = false;
  for (lm_conflict entry; !more && lm_conflict_next(&entries, &entry);) {
    bool known = !entry.value.size || !lm_same_text(entry.source, source);
    for (size_t i = 0; i < count && !known; i++)
      known = lm_same_text(seen[i], entry.value);
    more = !known && count == MOST_VALUES;
    if (!known && !more)
      seen[count++] = entry.value;
  }
  if (count < 2)
    return count ? seen[0] : LM_NULL;
  for (size_t i = 0; i < count; i++) {
    lm_append_string(text, i ? " | " : "");
    lm_append(text, seen[i].text, seen[i].size);
  }
  lm_append_string(text, more ? " | ..." : "");
  return lm_text_since(text, start);
}

/* A gap too long for a decimal is left out. False without memory. */
static bool measure(const lm_cells *cells, dispute one, lm_arena *arena, lm_cell *out) {
  lm_gap gap = {.type = one.column->type, .by_day = one.column->by_day, .zone = cells->zone};
  const char *reason = NULL;
  for (lm_conflict entry;
       !reason && lm_has_gaps(gap.type) && lm_conflict_next(&one.entries, &entry);) {
    lm_cell value = entry.value;
    if (value.size && gap.type != LM_NUMERIC)
      reason = lm_convert(arena, NULL, LM_TEXT, entry.value, gap.type, &value);
    lm_gap_widen(&gap, reason ? LM_NULL : value);
  }
  if (reason || !gap.low.size || (reason = lm_gap_measure(&gap, arena, out)))
    *out = LM_NULL;
  return reason != lm_out_of_memory;
}

static bool make_token(dispute one, lm_arena *arena, lm_cell *out) {
  lm_cell basis;
  char *start = lm_basis(arena, one.entries, &basis)
                    ? lm_reserve(arena, 2 + 2 * one.id.size + basis.size)
                    : NULL;
  if (!start)
    return false;
  *start = 'k';
  char *to = lm_print_hex(start + 1, one.id, 'a');
  *to++ = '-';
  lm_commit(arena, to = lm_copy(to, basis.text, basis.size));
  *out = lm_text_until(start, to);
  return true;
}

lm_status lm_cells_run(lm_step *step, lm_batch *batch, lm_error *err) {
  const lm_cells *cells = (const lm_cells *)step;
  lm_arena *arena = lm_batch_arena(batch);
  lm_buffer found = {.arena = arena}, text = found;
  find_disputes(cells, batch, &found);
  lm_batch_restart(batch, found.size / sizeof(dispute));
  lm_cell **texts = lm_batch_add_several(batch, LM_TEXT, 2 + cells->source_count);
  lm_cell *gaps = lm_batch_add(batch, LM_NUMERIC), *tokens = lm_batch_add(batch, LM_TEXT);
  if (found.failed || !texts || !gaps || !tokens)
    return lm_no_memory(err);
  const dispute *all = (void *)found.bytes;
  for (size_t row = 0; all && row < batch->rows; row++) {
    dispute one = all[row];
    texts[0][row] = one.key;
    texts[1][row] = one.column->name;
    for (size_t i = 0; i < cells->source_count; i++)
      texts[2 + i][row] = values_of(cells->sources[i], one.entries, &text);
    if (!measure(cells, one, arena, &gaps[row]) || !make_token(one, arena, &tokens[row]))
      return lm_no_memory(err);
  }
  return text.failed ? lm_no_memory(err) : lm_batch_hold(batch, step, err);
}
