/* Interval index: among the rows of one key, those whose ranges hold a point.
 *
 * A row's ranges make a box, and each group's boxes lie together. Where no two of a group overlap
 * they are sorted, and a search is a binary one. Otherwise they form a balanced tree, whose root
 * is the middle box and knows how far all those under it reach. */
#ifndef LM_RANGE_H
#define LM_RANGE_H

#include "key/index.h"
#include "key/scale.h"

enum { LM_MAX_RANGES = 32 };

/* Two of the heap's columns, of one type. A null bound is open. */
typedef struct {
  size_t low, high;
  bool below; /* `high` itself is outside. */
} lm_range_ends;

typedef struct {
  size_t row;
  struct lm_span {
    int64_t low, high; /* Positions on a scale, both inside. */
  } spans[];
} lm_box;

struct lm_ranges {
  size_t dimensions, box_size;
  lm_scale scales[LM_MAX_RANGES];
  bool first;     /* Only the first row that holds a point is wanted. */
  size_t *starts; /* Of each group's boxes, and then the end of the last. */
  char *boxes;
  char *reaches; /* For each box, its tree's extent and first row. NULL if no two overlap. */
};

static inline lm_box *lm_box_at(const lm_ranges *ranges, char *boxes, size_t at) {
  return (lm_box *)(void *)(boxes + at * ranges->box_size);
}

/* Gives `index` its ranges, before any thread reads it. */
LM_MUST_CHECK lm_status lm_ranges_build(lm_index *index, const lm_range_ends *bounds,
                                        size_t dimensions, bool first, lm_error *err);

/* With no `reaches`: replaces each of `count` groups by the row that holds its point, or by
 * LM_NO_ROW, which may also be given as a group. */
void lm_ranges_locate(const lm_ranges *ranges, const int64_t *points, size_t count,
                      uint32_t *groups);

/* With `reaches`: appends to `found`, as uint32_t and in order, the rows that hold the point. */
void lm_ranges_search(const lm_ranges *ranges, size_t group, const int64_t *point,
                      lm_buffer *found);

#endif
