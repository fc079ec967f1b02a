/* The results that a pure function gave, by the value it was given. It is bounded, and turns itself
 * off when values seldom come again. One thread at a time; all values have one type. */
#ifndef LM_MEMO_H
#define LM_MEMO_H

#include "hook/results.h"

typedef struct lm_memo_entry lm_memo_entry;

/* All zeros is an empty memo. */
typedef struct {
  lm_arena arena;
  lm_memo_entry **table, **vacancy;
  size_t entries, bytes, lookups, hits;
  bool off;
} lm_memo;

/* Whether the result for `value` is known. If so, it is copied to `arena` and `*out`. */
bool lm_memo_find(lm_memo *memo, lm_type type, lm_cell value, lm_arena *arena, lm_result *out);

/* Keeps, if there is room, the result for the value that was last looked for and not found. */
void lm_memo_keep(lm_memo *memo, lm_type type, lm_cell value, lm_result result);

/* Releases all that it holds, and turns it off. */
void lm_memo_close(lm_memo *memo);

#endif
