#include "fuse/members.h"

#include <xxhash.h>

/* Rows are merged only if a few of the first have the key of an earlier one. */
enum { TRIAL = 64, FEW = 4 };

/* A dispute lists each member's value, so a row stands for no more bytes than these. */
enum { MOST_BYTES = 16 << 10 };

/* For each of the first rows, the last one before it that has its key, or LM_NO_ROW. NULL without
 * memory. */
static uint32_t *find_earlier(lm_arena *arena, const lm_cell *keys, size_t rows, size_t *found) {
  size_t places = (size_t)1 << (64 - __builtin_clzll(2 * rows + 1));
  uint32_t *earlier = lm_alloc(arena, rows + places, sizeof *earlier);
  if (!earlier)
    return NULL;
  uint32_t *lasts = memset(earlier + rows, 0xFF, places * sizeof *lasts);
  *found = 0;
  for (uint32_t row = 0; row < rows; row++) {
    size_t at = XXH3_64bits(keys[row].text, keys[row].size) & (places - 1);
    while (lasts[at] != LM_NO_ROW && !lm_same_text(keys[lasts[at]], keys[row]))
      at = (at + 1) & (places - 1);
    *found += (earlier[row] = lasts[at]) != LM_NO_ROW;
    lasts[at] = row;
  }
  return earlier;
}

/* A batch's rows as they came, and what they are merged into. */
typedef struct {
  const lm_agreeing *own;
  const lm_column *in;
  size_t rows, count;
  uint32_t *firsts; /* Of each merged row's members. NULL if none are merged. */
  uint32_t *next;   /* For each row, the next member, or 0. */
  lm_cell *values;  /* By value, with room for `rows` of each. */
} merging;

static bool agrees(const merging *all, size_t row, size_t merged) {
  for (size_t i = 0; i < all->own->values.count; i++) {
    lm_column column = all->in[all->own->values.at[i]];
    lm_cell a = column.cells[row], b = all->values[i * all->rows + merged];
    bool is_plain = !a.size | !b.size | ((a.number == b.number) & (a.size == b.size));
    if (!is_plain && !lm_same(column.type, a, b))
      return false;
  }
  return true;
}

/* Returns how many bytes the row's values take, or MOST_BYTES if that is fewer. */
static uint32_t take_values(const merging *all, size_t row, size_t merged, bool is_first) {
  size_t bytes = 0;
  for (size_t i = 0; i < all->own->values.count; i++) {
    lm_cell *value = &all->values[i * all->rows + merged];
    lm_cell own = all->in[all->own->values.at[i]].cells[row];
    if (is_first || !value->size)
      *value = own;
    bytes += own.size;
  }
  return (uint32_t)lm_min(bytes, MOST_BYTES);
}

static lm_status merge(merging *all, const uint32_t *earlier, lm_batch *batch, lm_error *err) {
  lm_slots slots = all->own->values;
  uint32_t *into = lm_alloc_zeros(lm_batch_arena(batch), 4 * all->rows, sizeof *into);
  all->values = lm_alloc(lm_batch_arena(batch), slots.count * all->rows, sizeof(lm_cell));
  if (!into || !all->values)
    return lm_no_memory(err);
  all->firsts = into + all->rows;
  all->next = all->firsts + all->rows;
  uint32_t *bytes = all->next + all->rows;
  for (uint32_t row = 0; row < all->rows; row++) {
    bool joins = earlier[row] != LM_NO_ROW && bytes[into[earlier[row]]] < MOST_BYTES &&
                 agrees(all, row, into[earlier[row]]);
    into[row] = joins ? into[earlier[row]] : (uint32_t)all->count++;
    *(joins ? &all->next[earlier[row]] : &all->firsts[into[row]]) = row;
    bytes[into[row]] += take_values(all, row, into[row], !joins);
  }
  LM_TRY(lm_batch_take(batch, all->firsts, all->count, err));
  for (size_t i = 0; i < slots.count; i++)
    batch->columns[slots.at[i]].cells = all->values + i * all->rows;
  return LM_OK;
}

static void list_gaps(const merging *all, size_t merged, lm_buffer *gaps) {
  const lm_agreeing *own = all->own;
  for (size_t i = 0; i < own->values.count; i++) {
    const lm_cell *cells = all->in[own->values.at[i]].cells;
    uint32_t row = all->firsts[merged], member = 0;
    for (bool more = all->values[i * all->rows + merged].size; more; more = row != 0) {
      char *room = cells[row].size ? NULL : lm_buffer_room(gaps, (size_t)2 * LM_VARINT_MAX);
      if (room)
        lm_buffer_keep(gaps,
                       lm_put_varint(lm_put_varint(room, member), (uint32_t)own->columns.at[i]));
      row = all->next[row];
      member++;
    }
  }
}

static bool add_cells(const merging *all, lm_batch *batch) {
  const lm_cell *ids = all->in[all->own->id].cells;
  lm_cell *cells = lm_batch_add(batch, LM_BYTES);
  lm_buffer gaps = {.arena = lm_batch_arena(batch)};
  for (size_t i = 0; cells && i < all->count; i++) {
    size_t start = gaps.size;
    list_gaps(all, i, &gaps);
    cells[i] = lm_text_since(&gaps, start);
  }
  size_t room = gaps.size + all->rows * 3 * LM_VARINT_MAX;
  for (size_t row = 0; row < all->rows; row++)
    room += ids[row].size;
  char *to = lm_reserve(lm_batch_arena(batch), room);
  if (!cells || gaps.failed || !to)
    return false;
  const uint32_t source = all->own->source, *firsts = all->firsts, *next = all->next;
  for (size_t i = 0, count = batch->rows; i < count; i++) {
    const char *start = to;
    size_t row = firsts ? firsts[i] : i;
    to = firsts ? lm_put_item(to, false, cells[i]) : lm_put_varint(to, 0);
    do
      to = lm_put_item(lm_put_varint(to, source), false, ids[row]);
    while (firsts && (row = next[row]));
    cells[i] = lm_text_until(start, to);
  }
  lm_commit(lm_batch_arena(batch), to);
  return true;
}

lm_status lm_agreeing_run(lm_step *step, lm_batch *batch, lm_error *err) {
  merging all = {.own = (const lm_agreeing *)step, .in = batch->columns, .rows = batch->rows};
  const lm_cell *keys = all.in[all.own->key].cells;
  size_t found;
  uint32_t *earlier = find_earlier(lm_batch_arena(batch), keys, lm_min(all.rows, TRIAL), &found);
  if (earlier && found >= FEW &&
      (earlier = find_earlier(lm_batch_arena(batch), keys, all.rows, &found)))
    LM_TRY(merge(&all, earlier, batch, err));
  return earlier && add_cells(&all, batch) ? LM_OK : lm_no_memory(err);
}

static size_t count_members(lm_cell cell, lm_cell *gaps) {
  lm_cell members = lm_members_of(cell, gaps), id;
  size_t count = 0;
  uint32_t source;
  for (const char *at = members.text; at < members.text + members.size; count++)
    at = lm_get_item(lm_get_varint(at, &source), false, &id);
  return count;
}

bool lm_members_spread(lm_group *group, lm_buffer *room) {
  const lm_column *in = group->in;
  const lm_cell *named = in[LM_FUSE_MEMBERS].cells;
  size_t count = 0, width = LM_FUSE_COLUMNS + group->fuse->column_count;
  lm_cell gaps;
  for (size_t row = group->first; row < group->end; row++)
    count += count_members(named[row], &gaps);
  if (count == group->end - group->first)
    return true;
  lm_column *columns =
      (void *)lm_buffer_room(room, width * (sizeof(lm_column) + count * sizeof(lm_cell)));
  if (!columns)
    return false;
  lm_cell *cells = (void *)(columns + width);
  for (size_t slot = 0; slot < width; slot++)
    columns[slot] = (lm_column){in[slot].type, cells + slot * count};
  for (size_t row = group->first, times; row < group->end; row++, cells += times) {
    times = count_members(named[row], &gaps);
    for (size_t slot = 0; slot < width; slot++)
      lm_fill(cells + slot * count, times, in[slot].cells[row]);
    for (const char *at = gaps.text; at < gaps.text + gaps.size;) {
      uint32_t member, column;
      at = lm_get_varint(lm_get_varint(at, &member), &column);
      cells[(LM_FUSE_COLUMNS + column) * count + member] = LM_NULL;
    }
  }
  *group = (lm_group){group->fuse, columns, 0, (uint32_t)count};
  return true;
}
