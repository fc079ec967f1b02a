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

static const lm_box *reach_of(const lm_ranges *ranges, size_t start, size_t end) {
  return lm_box_at(ranges, ranges->reaches, start + (end - start) / 2);
}

static void find_all(const lm_ranges *ranges, const int64_t *point, size_t start, size_t end,
                     lm_buffer *found) {
  while (start < end && holds(ranges, reach_of(ranges, start, end), point)) {
    size_t middle = start + (end - start) / 2;
    find_all(ranges, point, start, middle, found);
    const lm_box *box = lm_box_at(ranges, ranges->boxes, middle);
    uint32_t row = (uint32_t)box->row;
    if (holds(ranges, box, point))
      lm_append(found, &row, sizeof row);
    start = middle + 1;
  }
}

/* The first row that holds the point, if it comes before `best`; otherwise `best`. The half with
 * the earlier row is searched first, which often spares searching the other. */
static size_t find_first(const lm_ranges *ranges, const int64_t *point, size_t start, size_t end,
                         size_t best) {
  if (start == end)
    return best;
  const lm_box *reach = reach_of(ranges, start, end);
  if (reach->row >= best || !holds(ranges, reach, point))
    return best;
  size_t middle = start + (end - start) / 2;
  const lm_box *box = lm_box_at(ranges, ranges->boxes, middle);
  best = holds(ranges, box, point) ? lm_min(best, box->row) : best;
  if (reach_of(ranges, start, middle)->row == reach->row)
    return find_first(ranges, point, middle + 1, end,
                      find_first(ranges, point, start, middle, best));
  return find_first(ranges, point, start, middle, find_first(ranges, point, middle + 1, end, best));
}

static int compare_rows(const void *a, const void *b) {
  return (lm_load32(a) > lm_load32(b)) - (lm_load32(a) < lm_load32(b));
}

void lm_ranges_search(const lm_ranges *ranges, size_t group, const int64_t *point,
                      lm_buffer *found) {
  size_t start = ranges->starts[group], end = ranges->starts[group + 1], had = found->size;
  if (ranges->first) {
    uint32_t row = (uint32_t)find_first(ranges, point, start, end, LM_NO_ROW);
    lm_append(found, &row, row == LM_NO_ROW ? 0 : sizeof row);
    return;
  }
  find_all(ranges, point, start, end, found);
  size_t count = (found->size - had) / sizeof(uint32_t);
  if (count > 1)
    qsort(found->bytes + had, count, sizeof(uint32_t), compare_rows);
}
