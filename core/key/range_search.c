#include "key/range.h"

#include <stdlib.h>

/* This many binary searches advance in step, so that their cache misses overlap. */
enum { ABREAST = 32 };

static bool holds(const lm_ranges *ranges, const lm_box *box, const int64_t *point) {
  bool inside = true;
  for (size_t i = 0; i < ranges->dimensions; i++)
    inside &= (box->spans[i].low <= point[i]) & (point[i] <= box->spans[i].high);
  return inside;
}

static void locate_some(const lm_ranges *ranges, const int64_t *points, size_t count,
                        uint32_t *groups) {
  size_t at[ABREAST], sizes[ABREAST], largest = 0, dimensions = ranges->dimensions;
  for (size_t i = 0; i < count; i++) {
    at[i] = groups[i] == LM_NO_ROW ? 0 : ranges->starts[groups[i]];
    sizes[i] = groups[i] == LM_NO_ROW ? 0 : ranges->starts[groups[i] + 1] - at[i];
    at[i] = sizes[i] ? at[i] : 0;
    largest = lm_max(largest, sizes[i]);
  }
  for (; largest > 1; largest -= largest / 2) {
    for (size_t i = 0; i < count; i++) {
      size_t half = sizes[i] / 2;
      int64_t low = lm_box_at(ranges, ranges->boxes, at[i] + half)->spans[0].low;
      at[i] += half & -(size_t)(low <= points[i * dimensions]);
      sizes[i] -= half;
    }
  }
  for (size_t i = 0; i < count; i++) {
    const lm_box *box = lm_box_at(ranges, ranges->boxes, at[i]);
    bool found = sizes[i] && holds(ranges, box, points + i * dimensions);
    groups[i] = found ? (uint32_t)box->row : LM_NO_ROW;
  }
}

void lm_ranges_locate(const lm_ranges *ranges, const int64_t *points, size_t count,
                      uint32_t *groups) {
  for (size_t done = 0; done < count; done += ABREAST)
    locate_some(ranges, points + done * ranges->dimensions, lm_min(ABREAST, count - done),
                groups + done);
}

typedef struct {
  const lm_ranges *ranges;
  const int64_t *point;
  uint32_t before; /* Rows from this one on are not wanted. */
  lm_buffer *found;
} search;

static void search_tree(search *self, size_t start, size_t end) {
  const lm_ranges *ranges = self->ranges;
  while (start < end) {
    size_t middle = start + (end - start) / 2;
    const lm_box *reach = lm_box_at(ranges, ranges->reaches, middle);
    if (reach->row >= self->before || !holds(ranges, reach, self->point))
      return;
    search_tree(self, start, middle);
    const lm_box *box = lm_box_at(ranges, ranges->boxes, middle);
    uint32_t row = (uint32_t)box->row;
    if (row < self->before && holds(ranges, box, self->point)) {
      if (ranges->first)
        self->before = row;
      else
        lm_append(self->found, &row, sizeof row);
    }
    start = middle + 1;
  }
}

static int compare_rows(const void *a, const void *b) {
  return (lm_load32(a) > lm_load32(b)) - (lm_load32(a) < lm_load32(b));
}

void lm_ranges_search(const lm_ranges *ranges, size_t group, const int64_t *point,
                      lm_buffer *found) {
  search self = {ranges, point, LM_NO_ROW, found};
  size_t start = found->size;
  search_tree(&self, ranges->starts[group], ranges->starts[group + 1]);
  if (self.before != LM_NO_ROW)
    lm_append(found, &self.before, sizeof self.before);
  if (found->size - start > sizeof(uint32_t))
    qsort(found->bytes + start, (found->size - start) / sizeof(uint32_t), sizeof(uint32_t),
          compare_rows);
}
