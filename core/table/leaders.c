#include "table/leaders.h"

#include "table/filter.h"

#include <stdlib.h>

struct lm_leader {
  lm_cell key, first;
  char bytes[];
};

static void close_screen(lm_step *step) {
  lm_screen *screen = (lm_screen *)step;
  for (size_t i = 0; i < screen->count; i++)
    free(screen->heap[i]);
  pthread_mutex_destroy(&screen->lock);
}

lm_status lm_screen_open(lm_screen *screen, size_t wanted, lm_error *err) {
  screen->wanted = wanted;
  screen->heap = lm_alloc(&screen->step.shared.arena, wanted, sizeof(lm_leader *));
  if (!screen->heap || pthread_mutex_init(&screen->lock, NULL))
    return lm_no_memory(err);
  screen->step.close = close_screen;
  return LM_OK;
}

lm_status lm_screen_last(lm_screen *screen, lm_arena *arena, lm_standing *out, lm_error *err) {
  pthread_mutex_lock(&screen->lock);
  *out = (lm_standing){.type = screen->type};
  if (screen->count == screen->wanted) {
    const lm_leader *last = screen->heap[0];
    size_t size = last->key.size + (lm_is_fixed(out->type) ? 0 : last->first.size);
    out->key = lm_text(lm_arena_copy(arena, last->bytes, size), last->key.size);
    out->first = last->first;
  }
  pthread_mutex_unlock(&screen->lock);
  if (out->key.size && !out->key.text)
    return lm_no_memory(err);
  if (out->first.size && !lm_is_fixed(out->type))
    out->first.text = out->key.text + out->key.size;
  return LM_OK;
}

lm_status lm_screen_run(lm_step *step, lm_batch *batch, lm_error *err) {
  lm_screen *screen = (lm_screen *)step;
  lm_standing last;
  LM_TRY(lm_screen_last(screen, lm_batch_arena(batch), &last, err));
  lm_cell bound = last.first;
  if (!last.key.size || (!bound.size && !screen->first.nulls_first))
    return LM_OK;
  unsigned ahead = screen->first.falling ? LM_ABOVE : LM_BELOW;
  lm_condition conditions[] = {{screen->first.slot, bound.size ? LM_EQUAL | ahead : LM_EQUAL, bound,
                                screen->first.nulls_first},
                               {screen->first.slot, LM_EQUAL, LM_NULL, false}};
  atomic_llong dropped = 0;
  lm_filter filter = {.step.counts = &dropped, .count = 1, .conditions = conditions};
  filter.count += screen->first.nulls_first;
  return lm_filter_run(&filter.step, batch, err);
}

static bool leads(const lm_screen *screen, lm_cell key) {
  return screen->count < screen->wanted || !lm_precedes(screen->heap[0]->key, key);
}

static lm_leader *new_leader(lm_cell key, lm_type type, lm_cell first) {
  size_t size = lm_is_fixed(type) ? 0 : first.size;
  lm_leader *leader = malloc(sizeof *leader + key.size + size + LM_SLACK);
  if (!leader)
    return NULL;
  leader->key = lm_text(memcpy(leader->bytes, key.text, key.size), key.size);
  leader->first = size ? lm_text(memcpy(leader->bytes + key.size, first.text, size), size) : first;
  return leader;
}

static void push(lm_screen *screen, lm_leader *leader) {
  lm_leader **heap = screen->heap;
  size_t at = screen->count++;
  for (; at && lm_precedes(heap[(at - 1) / 2]->key, leader->key); at = (at - 1) / 2)
    heap[at] = heap[(at - 1) / 2];
  heap[at] = leader;
}

static void replace_last(lm_screen *screen, lm_leader *leader) {
  lm_leader **heap = screen->heap, *last = heap[0];
  size_t at = 0;
  for (size_t child; (child = 2 * at + 1) < screen->count; at = child) {
    child += child + 1 < screen->count && lm_precedes(heap[child]->key, heap[child + 1]->key);
    if (!lm_precedes(leader->key, heap[child]->key))
      break;
    heap[at] = heap[child];
  }
  heap[at] = leader;
  free(last);
}

/* Starts at the better end, or rows in the reverse order would each lead in turn. */
static bool admit(lm_screen *screen, const lm_cell *keys, lm_column first, size_t rows) {
  bool backwards = rows && lm_precedes(keys[rows - 1], keys[0]);
  for (size_t i = 0; i < rows; i++) {
    size_t row = backwards ? rows - 1 - i : i;
    if (screen->count == screen->wanted && !lm_precedes(keys[row], screen->heap[0]->key))
      continue;
    lm_leader *leader = new_leader(keys[row], first.type, first.cells[row]);
    if (!leader)
      return false;
    screen->type = first.cells[row].size ? first.type : screen->type;
    (screen->count < screen->wanted ? push : replace_last)(screen, leader);
  }
  return true;
}

lm_status lm_leaders_run(lm_step *step, lm_batch *batch, lm_error *err) {
  lm_screen *screen = step->uses;
  const lm_cell *keys = batch->columns[((const lm_leaders *)step)->key].cells;
  uint32_t *rows = lm_alloc(lm_batch_arena(batch), batch->rows, sizeof *rows);
  size_t kept = 0;
  pthread_mutex_lock(&screen->lock);
  bool admitted = rows && admit(screen, keys, batch->columns[screen->first.slot], batch->rows);
  for (uint32_t row = 0; admitted && row < batch->rows; row++) {
    rows[kept] = row;
    kept += leads(screen, keys[row]);
  }
  pthread_mutex_unlock(&screen->lock);
  return admitted ? lm_batch_take(batch, rows, kept, err) : lm_no_memory(err);
}

lm_status lm_absent_run(lm_step *step, lm_batch *batch, lm_error *err) {
  static const char mark[1 + LM_SLACK] = "*";
  const lm_cell *from = batch->columns[((const lm_absent *)step)->slot].cells;
  lm_cell *cells = lm_batch_add(batch, LM_TEXT);
  if (!cells)
    return lm_no_memory(err);
  for (size_t row = 0; row < batch->rows; row++)
    cells[row] = from[row].size ? LM_NULL : lm_text(mark, 1);
  return LM_OK;
}
