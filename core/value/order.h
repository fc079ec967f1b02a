/* Numbers that stand for cells in most comparisons. */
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

#endif
