/* From one type to another, without loss. Text is read only in the spelling that lm prints;
 * other spellings are the business of the parse hooks. */
#ifndef LM_CONVERT_H
#define LM_CONVERT_H

#include "value/text.h"
#include "value/zone.h"

/* Converts a cell that is not null. A date is its midnight in `zone`, a time falls on its day
 * there, and so does a time written without an offset. Returns NULL or a reason (text.h). */
const char *lm_convert(lm_arena *arena, const lm_zone *zone, lm_type from, lm_cell cell, lm_type to,
                       lm_cell *out);

/* The narrowest type that holds the values of both: text, if no other does. */
lm_type lm_common_type(lm_type a, lm_type b);

#endif
