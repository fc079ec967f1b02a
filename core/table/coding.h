/* What is known of which rows of a batch are alike. A column that was stored with a dictionary, or
 * has close dates, has few values, and what is computed from such columns alone is computed once
 * for each mix of them. A coding is only a hint: whoever lacks the memory for one goes without. */
#ifndef LM_CODING_H
#define LM_CODING_H

#include "table/batch.h"

/* Rows with one code have equal cells. So may rows with different codes. */
typedef struct {
  const lm_cell *cells; /* The column that it tells of, while the batch has `rows` rows. */
  size_t rows;
  const uint16_t *codes;
  size_t count;           /* Codes are below this. */
  const uint32_t *firsts; /* Or NULL. Each code's first row; these rise. */
} lm_coding;

/* Whether so few codes for so many rows save work. */
static inline bool lm_coding_pays(size_t count, size_t rows) {
  return count <= rows / 4 && count < UINT16_MAX;
}

void lm_coding_note(lm_batch *batch, lm_coding coding);

/* Codes the column that was just added, whose cells are the given rows of `from`, if that is coded.
 */
void lm_coding_follow(lm_batch *batch, const lm_cell *from, size_t from_rows, const uint32_t *rows);

/* Finds a coding, with `firsts`, that holds for all of some slots. False unless one pays. */
bool lm_coding_find(lm_batch *batch, lm_slot_set slots, lm_coding *out);

/* The cell of each code, or NULL. */
const lm_cell *lm_coding_entries(lm_batch *batch, const lm_coding *coding, const lm_cell *cells);

#endif
