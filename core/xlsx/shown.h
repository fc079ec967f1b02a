/* A spreadsheet stores numbers, dates and times alike as floats. A cell's style says which. */
#ifndef LM_SHOWN_H
#define LM_SHOWN_H

#include "base/arena.h"
#include "value/cell.h"

/* A style is one of these bytes, or LM_STYLE_MASKS plus the number of a mask. */
enum {
  LM_STYLE_NUMBER = 0,
  LM_STYLE_DATE = 'd',
  LM_STYLE_MOMENT = 'm',  /* A date and a time. */
  LM_STYLE_UTC = 'u',     /* The same, which its format says is in UTC. */
  LM_STYLE_CLOCK = 'c',   /* A time of day. */
  LM_STYLE_ELAPSED = 'e', /* Hours that may pass 24. */
  LM_STYLE_MASKS = 128,
};

/* A mask is what a format such as 00000-0000 shows, with LM_MASK_DIGIT for each digit. */
enum { LM_MASK_DIGIT = 1 };

typedef struct {
  int kind;
  lm_cell mask; /* Null for another kind. */
} lm_style;

/* Spells the stored number `*text` as its style shows it, as text for lm_typing (read/loose.h).
 * Returns NULL, or a reason (text.h) and leaves it as it is. */
const char *lm_show_number(lm_arena *arena, lm_style style, bool from_1904, lm_cell *text,
                           lm_type *type);

#endif
