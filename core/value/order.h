/* The order of cells: numbers that stand for them in most comparisons, and a search. */
#ifndef LM_VALUE_ORDER_H
#define LM_VALUE_ORDER_H

#include "value/decimal.h"

/* Two of these order as their cells do, unless they are equal. Null gives any number. It takes no
 * branch on the cell's value. */
static inline uint64_t lm_rough_order(lm_type type, lm_cell cell) {
  const uint64_t top = UINT64_C(1) << 63;
  if (lm_is_fixed(type))
    return (uint64_t)cell.number ^ top;
  cell.text = lm_readable(cell);
  uint64_t start = __builtin_bswap64(lm_load_up_to(cell.text, lm_min(cell.size, 8)));
  if (type != LM_NUMERIC)
    return start;
  uint64_t magnitude = top | (uint64_t)lm_whole_digits(cell) << 48 | start >> 16;
  return magnitude ^ -(uint64_t)(cell.text[0] == '-');
}

/* How many of some cells of bytes, which are in order, come before `sought`. */
static inline size_t lm_count_before(const lm_cell *cells, size_t count, lm_cell sought) {
  size_t low = 0;
  while (low < count) {
    size_t middle = low + (count - low) / 2;
    if (lm_compare(LM_BYTES, cells[middle], sought) < 0)
      low = middle + 1;
    else
      count = middle;
  }
  return low;
}

#endif
