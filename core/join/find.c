#include "join/find.h"

#include "key/range.h"

/* Each row's position in each range, or NULL. A row with a null value loses its group. */
static int64_t *make_points(const lm_find *find, lm_batch *batch, uint32_t *groups) {
  const lm_ranges *ranges = ((const lm_index *)find->step.uses)->ranges;
  size_t rows = batch->rows, dimensions = ranges->dimensions;
  int64_t *points = lm_alloc(lm_batch_arena(batch), rows * dimensions, sizeof *points);
  for (size_t i = 0; points && i < dimensions; i++) {
    const lm_cell *values = batch->columns[find->values.at[i]].cells;
    for (size_t row = 0; row < rows; row++) {
      groups[row] = values[row].size ? groups[row] : LM_NO_ROW;
      points[row * dimensions + i] =
          groups[row] == LM_NO_ROW ? 0 : lm_scale_position(&ranges->scales[i], values[row]);
    }
  }
  return points;
}

/* The rows that lm_index_probe has found. They may lie in `group`. */
static inline lm_matches found_in(const lm_index *index, uint32_t *group) {
  lm_matches found = {group, *group != LM_NO_ROW};
  if (*group < index->alone) {
    found = lm_index_group(index, *group);
    __builtin_prefetch(found.rows);
  }
  *group -= index->alone; /* A lone row's number, at which `found` points. */
  return found;
}

/* Adds to `a` the rows of `b` that it lacks. False without memory. */
static bool unite(lm_arena *arena, lm_matches *a, lm_matches b) {
  if (!a->count || !b.count) {
    *a = a->count ? *a : b;
    return true;
  }
  uint32_t *rows = lm_alloc(arena, a->count + b.count, sizeof *rows);
  size_t count = 0;
  for (size_t i = 0, j = 0; rows && (i < a->count || j < b.count); count++) {
    uint32_t own = i < a->count ? a->rows[i] : LM_NO_ROW,
             other = j < b.count ? b.rows[j] : LM_NO_ROW;
    rows[count] = own < other ? own : other;
    i += own <= other;
    j += other <= own;
  }
  *a = (lm_matches){rows, count};
  return rows != NULL;
}

/* Each of these fills `cells`, and leaves in the batch's `rows` how many it filled. */

static void match_keys(const lm_find *find, uint32_t *groups, lm_batch *batch, lm_cell *cells) {
  const lm_index *index = find->step.uses;
  size_t row = 0;
  for (size_t total = 0, rows = batch->rows; row < rows && total < find->budget; row++) {
    lm_matches found = found_in(index, &groups[row]);
    cells[row] = lm_matches_cell(found);
    total += found.count;
  }
  batch->rows = row;
}

/* Adds what another index has for `keys` to the cells that are filled. */
static lm_status match_other(const lm_find *find, const lm_index *other, const lm_cell *keys,
                             lm_batch *batch, lm_cell *cells, lm_error *err) {
  uint32_t *groups = lm_alloc(lm_batch_arena(batch), batch->rows, sizeof *groups);
  if (!groups)
    return lm_no_memory(err);
  lm_index_probe(other, keys, batch->rows, groups);
  size_t row = 0;
  for (size_t total = 0; row < batch->rows && total < find->budget; row++) {
    lm_matches found = lm_cell_matches(cells[row]);
    if (!unite(lm_batch_arena(batch), &found, found_in(other, &groups[row])))
      return lm_no_memory(err);
    cells[row] = lm_matches_cell(found);
    total += found.count;
  }
  batch->rows = row;
  return LM_OK;
}

static lm_status match_ranges(const lm_find *find, uint32_t *groups, lm_batch *batch,
                              lm_cell *cells, lm_error *err) {
  const lm_ranges *ranges = ((const lm_index *)find->step.uses)->ranges;
  const int64_t *points = make_points(find, batch, groups);
  if (!points)
    return lm_no_memory(err);
  if (!ranges->reaches) {
    batch->rows = lm_min(batch->rows, find->budget);
    lm_ranges_locate(ranges, points, batch->rows, groups);
    for (size_t row = 0; row < batch->rows; row++)
      cells[row] = lm_matches_cell((lm_matches){&groups[row], groups[row] != LM_NO_ROW});
    return LM_OK;
  }
  lm_buffer found = {.arena = lm_batch_arena(batch)};
  size_t done = 0;
  for (; done < batch->rows && found.size / sizeof(uint32_t) < find->budget; done++) {
    size_t before = found.size;
    if (groups[done] != LM_NO_ROW)
      lm_ranges_search(ranges, groups[done], points + done * ranges->dimensions, &found);
    cells[done] = lm_text(NULL, found.size - before);
  }
  batch->rows = done;
  for (size_t row = 0, at = 0; row < done; at += cells[row++].size)
    cells[row].text = cells[row].size ? found.bytes + at : NULL;
  return found.failed ? lm_no_memory(err) : LM_OK;
}

lm_status lm_find_run(lm_step *step, lm_batch *batch, lm_error *err) {
  const lm_find *find = (const lm_find *)step;
  lm_index *index = step->uses;
  uint32_t *groups = lm_alloc(lm_batch_arena(batch), batch->rows, sizeof *groups);
  lm_cell *cells = lm_batch_add(batch, LM_BYTES);
  size_t *whole = lm_alloc(lm_batch_arena(batch), 1, sizeof *whole);
  if (!groups || !cells || !whole)
    return lm_no_memory(err);
  *whole = batch->rows;
  batch->payload = whole;
  /* Rows that are hidden could not be spelled later. */
  LM_TRY(lm_batch_spell(batch, find->budget == SIZE_MAX ? 0 : LM_ALL_SLOTS, err));
  lm_index_probe(index, batch->columns[find->key].cells, batch->rows, groups);
  if (index->ranges)
    LM_TRY(match_ranges(find, groups, batch, cells, err));
  else
    match_keys(find, groups, batch, cells);
  const size_t *key = find->values.at;
  for (const lm_index *other = index->other; other; other = other->other)
    LM_TRY(match_other(find, other, batch->columns[*key++].cells, batch, cells, err));
  size_t matched = 0;
  for (size_t row = 0, rows = batch->rows; row < rows; row++)
    matched += cells[row].size != 0;
  lm_step_count(step, 0, matched);
  lm_step_count(step, 1, batch->rows - matched);
  return lm_batch_hold(batch, index, err);
}

lm_status lm_find_rest(lm_batch *batch, size_t start, lm_batch *rest, lm_error *err) {
  size_t rows = *(const size_t *)batch->payload;
  start = lm_min(start, rows);
  rest->rows = rows - start;
  for (size_t slot = 0; slot + 1 < batch->width; slot++) {
    lm_column column = batch->columns[slot];
    LM_TRY(lm_batch_share(rest, (lm_column){column.type, column.cells + start}, err));
  }
  return lm_batch_hold(rest, batch, err);
}

static size_t row_size(const lm_batch *batch, size_t width, size_t row) {
  size_t size = 0;
  for (size_t slot = 0; slot < width; slot++)
    size += batch->columns[slot].cells[row].size;
  return size;
}

lm_status lm_spread(lm_batch *batch, lm_spreading *at, size_t bytes, lm_batch *piece,
                    lm_error *err) {
  size_t last = batch->width - 1, made = 0;
  uint32_t *rows = lm_alloc(lm_batch_arena(piece), piece->rows, sizeof *rows);
  lm_cell *cells = lm_alloc(lm_batch_arena(piece), piece->rows, sizeof *cells);
  if (!rows || !cells)
    return lm_no_memory(err);
  /* Only repeats count towards the bytes, since the batch itself is not too large. */
  for (size_t used = 0; at->row < batch->rows && made < piece->rows && used <= bytes;) {
    lm_matches found = lm_cell_matches(batch->columns[last].cells[at->row]);
    size_t size = found.count > 1 ? row_size(batch, last, at->row) : 0;
    do {
      rows[made] = (uint32_t)at->row;
      cells[made++] =
          found.count ? lm_matches_cell((lm_matches){found.rows + at->match, 1}) : LM_NULL;
      used += size;
    } while (++at->match < found.count && made < piece->rows && used <= bytes);
    if (at->match >= found.count)
      *at = (lm_spreading){at->row + 1, 0};
  }
  piece->rows = made;
  for (size_t slot = 0; slot < last; slot++)
    LM_TRY(lm_batch_gather(piece, batch->columns[slot], rows, err));
  LM_TRY(lm_batch_share(piece, (lm_column){LM_BYTES, cells}, err));
  return lm_batch_hold(piece, batch, err);
}
