/* A spreadsheet stores numbers, dates and times alike as floats. A cell's style says which. */
#ifndef LM_SHOWN_H
#define LM_SHOWN_H

#include "base/arena.h"
#include "value/cell.h"

/* A style is one of these bytes, or for a format such as 00000 the number of its zeros. */
enum {
  LM_STYLE_NUMBER = 0,
  LM_MAX_ZEROS = 30,
  LM_STYLE_DATE = 'd',
  LM_STYLE_MOMENT = 'm',  /* A date and a time. */
  LM_STYLE_CLOCK = 'c',   /* A time of day. */
  LM_STYLE_ELAPSED = 'e', /* Hours that may pass 24. */
};

/* Spells the stored number `*text` as its style shows it, as text for lm_typing (read/loose.h).
 * Returns NULL, or a reason (text.h) and leaves it as it is. */
const char *lm_show_number(lm_arena *arena, char style, bool from_1904, lm_cell *text,
                           lm_type *type);

#endif
