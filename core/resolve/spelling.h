/* Whether one word could be a slip for another, or short for it. */
#ifndef LM_SPELLING_H
#define LM_SPELLING_H

#include "value/cell.h"

/* How many typing errors lie between two different words, or 0 if more than their length excuses.
 * An error adds, drops or changes a byte, or swaps two. */
unsigned lm_typing_errors(lm_cell a, lm_cell b);

/* As "j" or "chris" for "christopher", and "blvd" for "boulevard". */
bool lm_abbreviates(lm_cell brief, lm_cell full);

#endif
