/* Reads numbers as people write them: -1234.5, 1 234,50 €, ($1,234.50), 1234.5-, 1.2345E3. */
#ifndef LM_PARSE_NUMBER_H
#define LM_PARSE_NUMBER_H

#include "base/arena.h"
#include "value/cell.h"

/* The reason given for a text that is no number with that decimal separator. */
extern const char lm_not_a_number[];

/* Reads a text that is not null as a decimal, which lies in the text or in `arena`. `separator`
 * is '.' or ','. Blanks alone are null. Returns NULL or a reason (text.h). */
const char *lm_number_read(lm_arena *arena, lm_cell text, char separator, lm_cell *out);

/* Whether the text, up to any exponent, is a plain number: the way a source spells a stored one. */
bool lm_has_plain_mantissa(lm_cell text);

/* Whether the text has what only a reader knows to be thousands or a fraction, as in "$1.234". */
bool lm_may_be_grouped(lm_cell text);

#endif
