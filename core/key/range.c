/* Builds the interval index. range_search.c reads it. */
#include "key/range.h"

#include <stdlib.h>

typedef struct {
  lm_index *index;
  lm_ranges *ranges;
  const lm_range_ends *bounds;
  lm_arena scratch;
  lm_cell *cells[LM_MAX_RANGES]; /* For each range, each row's low bound and then its high one. */
} builder;

static lm_status read_some(builder *self, size_t start, lm_batch *batch, lm_error *err) {
  lm_heap *heap = self->index->heap;
  LM_TRY(lm_heap_unpack(heap, heap->records + start, false, batch, err));
  for (size_t i = 0; i < self->ranges->dimensions; i++) {
    lm_cell *to = self->cells[i] + 2 * start;
    for (size_t row = 0; row < batch->rows; row++) {
      *to++ = batch->columns[self->bounds[i].low].cells[row];
      *to++ = batch->columns[self->bounds[i].high].cells[row];
    }
  }
  return LM_OK;
}

static lm_status read_bounds(builder *self, lm_error *err) {
  enum { AT_ONCE = 1024 };
  const lm_heap *heap = self->index->heap;
  for (size_t i = 0; i < self->ranges->dimensions; i++)
    if (!(self->cells[i] = lm_alloc(&self->scratch, 2 * heap->count, sizeof(lm_cell))))
      return lm_no_memory(err);
  for (size_t start = 0; start < heap->count; start += AT_ONCE) {
    lm_batch *batch = lm_batch_new(lm_min(AT_ONCE, heap->count - start));
    lm_status status = batch ? read_some(self, start, batch, err) : lm_no_memory(err);
    lm_release(batch);
    LM_TRY(status);
  }
  for (size_t i = 0; i < self->ranges->dimensions; i++)
    if (!lm_scale_fit(&self->ranges->scales[i], &self->index->shared.arena,
                      heap->types[self->bounds[i].low], self->cells[i], 2 * heap->count))
      return lm_no_memory(err);
  return LM_OK;
}

/* False if one of the row's ranges holds nothing. */
static bool fill_box(const builder *self, size_t row, lm_box *box) {
  box->row = row;
  for (size_t i = 0; i < self->ranges->dimensions; i++) {
    const lm_scale *scale = &self->ranges->scales[i];
    lm_cell low = self->cells[i][2 * row], high = self->cells[i][2 * row + 1];
    struct lm_span span = {low.size ? lm_scale_position(scale, low) : INT64_MIN,
                           high.size ? lm_scale_position(scale, high) : INT64_MAX};
    bool below = high.size && self->bounds[i].below;
    if (span.low > span.high || (below && span.low == span.high))
      return false;
    box->spans[i] = (struct lm_span){span.low, span.high - below};
  }
  return true;
}

/* An edge is a range's low end, if it is even, or its high end. */
static int64_t edge_of(const lm_box *box, size_t edge) {
  return edge % 2 ? box->spans[edge / 2].high : box->spans[edge / 2].low;
}

static int compare_boxes(const void *a, const void *b, void *edge) {
  int64_t x = edge_of(a, *(const size_t *)edge), y = edge_of(b, *(const size_t *)edge);
  return (x > y) - (x < y);
}

static void sort_boxes(const lm_ranges *ranges, size_t start, size_t end, size_t edge) {
  qsort_r(lm_box_at(ranges, ranges->boxes, start), end - start, ranges->box_size, compare_boxes,
          &edge);
}

/* Makes each group's boxes, in the order of their first range. True if none overlap in it. */
static bool make_boxes(const builder *self) {
  lm_ranges *ranges = self->ranges;
  bool apart = true;
  for (size_t group = 0; group < self->index->group_count; group++) {
    lm_matches members = lm_index_group(self->index, group);
    size_t start = ranges->starts[group], end = start;
    for (size_t i = 0; i < members.count; i++)
      end += fill_box(self, members.rows[i], lm_box_at(ranges, ranges->boxes, end));
    ranges->starts[group + 1] = end;
    sort_boxes(ranges, start, end, 0);
    for (size_t at = start + 1; apart && at < end; at++)
      apart = lm_box_at(ranges, ranges->boxes, at - 1)->spans[0].high <
              lm_box_at(ranges, ranges->boxes, at)->spans[0].low;
  }
  return apart;
}

/* A binary heap of boxes, with the earliest row on top. */
typedef struct {
  const lm_box **boxes;
  size_t count;
} queue;

static void enqueue(queue *open, const lm_box *box) {
  size_t at = open->count++;
  for (; at && open->boxes[(at - 1) / 2]->row > box->row; at = (at - 1) / 2)
    open->boxes[at] = open->boxes[(at - 1) / 2];
  open->boxes[at] = box;
}

static void dequeue(queue *open) {
  const lm_box *last = open->boxes[--open->count];
  size_t at = 0;
  for (size_t child; (child = 2 * at + 1) < open->count; at = child) {
    child += child + 1 < open->count && open->boxes[child + 1]->row < open->boxes[child]->row;
    if (open->boxes[child]->row > last->row)
      break;
    open->boxes[at] = open->boxes[child];
  }
  open->boxes[at] = last;
}

/* Cuts sorted boxes of one range into at most twice as many that do not overlap, each with the
 * first row that covers it. Writes them to `out` from `made` on, and returns their end. */
static size_t flatten_group(const lm_ranges *ranges, size_t next, size_t end, queue open, char *out,
                            size_t made) {
  for (int64_t from = INT64_MIN; next < end || open.count;) {
    if (!open.count)
      from = lm_box_at(ranges, ranges->boxes, next)->spans[0].low;
    const lm_box *coming = NULL;
    while (next < end && (coming = lm_box_at(ranges, ranges->boxes, next))->spans[0].low <= from) {
      enqueue(&open, coming);
      next++;
    }
    int64_t to = open.boxes[0]->spans[0].high;
    if (next < end && coming->spans[0].low <= to)
      to = coming->spans[0].low - 1;
    lm_box *piece = lm_box_at(ranges, out, made++);
    piece->row = open.boxes[0]->row;
    piece->spans[0] = (struct lm_span){from, to};
    while (open.count && open.boxes[0]->spans[0].high <= to)
      dequeue(&open);
    from = to + (to < INT64_MAX);
  }
  return made;
}

static lm_status flatten(builder *self, lm_error *err) {
  lm_ranges *ranges = self->ranges;
  size_t groups = self->index->group_count, count = ranges->starts[groups];
  char *out = lm_alloc(&self->index->shared.arena, 2 * count, ranges->box_size);
  queue open = {lm_alloc(&self->scratch, count, sizeof(lm_box *)), 0};
  if (!out || !open.boxes)
    return lm_no_memory(err);
  for (size_t group = 0, start = 0; group < groups; group++) {
    size_t end = ranges->starts[group + 1];
    ranges->starts[group + 1] = flatten_group(ranges, start, end, open, out, ranges->starts[group]);
    start = end;
  }
  ranges->boxes = out;
  return LM_OK;
}

static void extend(const lm_ranges *ranges, lm_box *reach, const lm_box *other) {
  for (size_t i = 0; other && i < ranges->dimensions; i++) {
    struct lm_span *own = &reach->spans[i], more = other->spans[i];
    own->low = more.low < own->low ? more.low : own->low;
    own->high = more.high > own->high ? more.high : own->high;
    reach->row = lm_min(reach->row, other->row);
  }
}

/* Each edge in turn orders `levels` levels of the tree. Returns the root's reach, if any. */
static const lm_box *grow_tree(const lm_ranges *ranges, size_t start, size_t end, size_t depth,
                               size_t levels) {
  if (start == end)
    return NULL;
  if (depth && depth % levels == 0 && depth / levels < 2 * ranges->dimensions)
    sort_boxes(ranges, start, end, depth / levels);
  size_t middle = start + (end - start) / 2;
  lm_box *reach = lm_box_at(ranges, ranges->reaches, middle);
  memcpy(reach, lm_box_at(ranges, ranges->boxes, middle), ranges->box_size);
  extend(ranges, reach, grow_tree(ranges, start, middle, depth + 1, levels));
  extend(ranges, reach, grow_tree(ranges, middle + 1, end, depth + 1, levels));
  return reach;
}

static lm_status grow_trees(builder *self, lm_error *err) {
  lm_ranges *ranges = self->ranges;
  size_t groups = self->index->group_count;
  ranges->reaches = lm_alloc(&self->index->shared.arena, ranges->starts[groups], ranges->box_size);
  if (!ranges->reaches)
    return lm_no_memory(err);
  for (size_t group = 0; group < groups; group++) {
    size_t start = ranges->starts[group], end = ranges->starts[group + 1];
    size_t height = 64 - (size_t)__builtin_clzll((end - start) | 1);
    /* With one range, the low ends alone bound a search by what it finds. */
    size_t edges = ranges->dimensions > 1 ? 2 * ranges->dimensions : 1;
    grow_tree(ranges, start, end, 0, lm_max(1, height / edges));
  }
  return LM_OK;
}

static lm_status build(builder *self, lm_error *err) {
  lm_ranges *ranges = self->ranges;
  lm_arena *arena = &self->index->shared.arena;
  ranges->starts = lm_alloc_zeros(arena, self->index->group_count + 1, sizeof *ranges->starts);
  ranges->boxes = lm_alloc(arena, self->index->heap->count, ranges->box_size);
  if (!ranges->starts || !ranges->boxes)
    return lm_no_memory(err);
  LM_TRY(read_bounds(self, err));
  if (make_boxes(self))
    return LM_OK;
  return (ranges->first && ranges->dimensions == 1 ? flatten : grow_trees)(self, err);
}

lm_status lm_ranges_build(lm_index *index, const lm_range_ends *bounds, size_t dimensions,
                          bool first, lm_error *err) {
  lm_ranges *ranges = lm_alloc_zeros(&index->shared.arena, 1, sizeof *ranges);
  if (!ranges)
    return lm_no_memory(err);
  ranges->dimensions = dimensions;
  ranges->box_size = sizeof(lm_box) + dimensions * sizeof(struct lm_span);
  ranges->first = first;
  builder self = {.index = index, .ranges = ranges, .bounds = bounds};
  lm_status status = build(&self, err);
  lm_arena_free(&self.scratch);
  LM_TRY(status);
  index->ranges = ranges;
  if (first || !ranges->reaches)
    index->most = lm_min(index->most, 1);
  return LM_OK;
}
