/* How one column of a chunk is laid out in few bytes. docs/store.md has the layouts. */
#ifndef LM_ENCODING_H
#define LM_ENCODING_H

#include "table/batch.h"

/* Whole numbers as `base + row * stride + unit * n`, each n taking `width` bytes. */
typedef struct {
  uint64_t base, unit;
  uint8_t width, stride;
} lm_packing;

typedef struct {
  size_t size; /* Of the encoded column. */
  lm_column column;
  size_t rows;
  bool has_nulls;
  lm_packing packing;   /* Of the numbers, or of the lengths of the texts. */
  lm_cell prefix;       /* What all texts start with. */
  const lm_cell *texts; /* The column's cells, or the entries of its dictionary. */
  size_t text_count;
  const uint8_t *codes; /* Each row's entry, or NULL without a dictionary. */
} lm_encoding;

/* Plans the layout of `column`. False without memory. */
bool lm_encoding_choose(lm_arena *arena, lm_column column, size_t rows, lm_encoding *plan);

/* Writes plan->size bytes, and may overwrite LM_SLACK more. */
void lm_encoding_write(const lm_encoding *plan, char *to);

/* Adds the column held in `bytes`, which must last as long as the batch. Any bytes are safe:
 * it gives LM_EIO for those it cannot read, or LM_ENOMEM. */
LM_MUST_CHECK lm_status lm_encoding_read(lm_batch *batch, lm_cell bytes);

#endif
