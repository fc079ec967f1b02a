/* A decision holds for as long as the sources say what they said when it was taken. */
#ifndef LM_DECISIONS_H
#define LM_DECISIONS_H

#include "table/batch.h"

/* The slots of a batch of decisions, which is ordered by key and then newest first. A column is
 * its number from 1; the value and the source are text, and may be null. */
enum {
  LM_DECIDED_KEY,
  LM_DECIDED_COLUMN,
  LM_DECIDED_BASIS,
  LM_DECIDED_VALUE,
  LM_DECIDED_SOURCE,
  LM_DECIDED_WIDTH,
};

/* The first decision whose key is not below `key`. */
size_t lm_decisions_seek(const lm_batch *decisions, lm_cell key);

/* Writes bytes as hexadecimal digits, and returns their end. */
char *lm_put_hex(char *to, lm_cell bytes);

/* A digest of one column's entries (conflicts.h), whatever their order and however often each is
 * repeated, as text in `arena`. Stores keep it, so it must never change. False without memory. */
bool lm_basis(lm_arena *arena, lm_cell entries, lm_cell *out);

#endif
