#include "value/cell.h"

#include "value/decimal.h"

const char *const lm_type_names[] = {
    "text",      "numeric", "bytes",       "conflicts", "bigint",  "date",
    "timestamp", "boolean", "text[]",      "numeric[]", "bytes[]", "conflicts[]",
    "bigint[]",  "date[]",  "timestamp[]", "boolean[]", NULL};

int lm_compare(lm_type type, lm_cell a, lm_cell b) {
  if (lm_is_fixed(type))
    return (a.number > b.number) - (a.number < b.number);
  if (type == LM_NUMERIC)
    return lm_decimal_compare(a, b);
  return lm_compare_bytes(a.text, a.size, b.text, b.size);
}
