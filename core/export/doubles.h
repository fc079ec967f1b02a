/* Which decimals a spreadsheet or SQLite, which hold doubles, give back as they were. */
#ifndef LM_DOUBLES_H
#define LM_DOUBLES_H

#include "value/cell.h"

#include <float.h>

/* `decimal` is a plain number (decimal.h). */
static inline bool lm_survives_double(lm_cell decimal) {
  size_t digits = 0, significant = 0;
  for (size_t at = 0; at < decimal.size; at++) {
    char digit = decimal.text[at];
    digits += digit > '0' || (digit == '0' && digits);
    significant = digit > '0' ? digits : significant;
  }
  return significant <= DBL_DIG && decimal.size < DBL_MAX_10_EXP;
}

#endif
