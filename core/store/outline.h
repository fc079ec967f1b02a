/* A chunk's outline tells, without the chunk, between which values each of its columns lies.
 * docs/store.md has the layout. */
#ifndef LM_OUTLINE_H
#define LM_OUTLINE_H

#include "store/encoding.h"

/* The most that one column takes. */
enum { LM_OUTLINE_SIZE = 56 };

/* Writes a column's three items and returns their end, or NULL without memory. It may overwrite
 * LM_SLACK more. */
char *lm_outline_put(char *to, const lm_encoding *plan, lm_arena *arena);

/* The item at a place, from 0; null if it is empty or missing. Any bytes are safe, with no slack.
 */
lm_cell lm_outline_item(lm_cell outline, size_t place);

/* Whether a column of text with these two items may hold one that starts with `start`, in any case
 * of its ASCII letters. Any bytes are safe, with no slack. */
bool lm_outline_may_start(lm_cell least, lm_cell most, lm_cell start);

#endif
