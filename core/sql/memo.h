/* Remembers short results by their short arguments, for as long as that is worth it. One thread at
 * a time. */
#ifndef LM_SQL_MEMO_H
#define LM_SQL_MEMO_H

#include "table/batch.h"

typedef struct lm_memo_entry lm_memo_entry;

/* All zeros is an empty one. */
typedef struct {
  lm_memo_entry *entries;
  size_t asked, missed;
} lm_memo;

/* The arguments of some calls, a row for each, and the type of their results. */
typedef struct {
  const lm_column *columns;
  size_t count;
  lm_type type;
} lm_calls;

/* Fills in the results that it knows, in `arena`. Lists the other rows, and returns how many. */
size_t lm_memo_recall(lm_memo *memo, lm_calls calls, size_t rows, lm_arena *arena, lm_cell *results,
                      uint32_t *unknown);

void lm_memo_note(lm_memo *memo, lm_calls calls, size_t row, lm_cell result);

void lm_memo_free(lm_memo *memo);

#endif
