/* How one column of a chunk is laid out in few bytes. docs/store.md has the layouts. */
#ifndef LM_ENCODING_H
#define LM_ENCODING_H

#include "table/batch.h"

/* A column starts with its type and these flags, a byte each, and then its packing. */
enum { LM_HAS_NULLS = 1, LM_HAS_DICTIONARY = 2, LM_HAS_SCALE = 4 };
enum { LM_HEAD_SIZE = 2, LM_PACKING_SIZE = 18, LM_TEXT_HEAD_SIZE = 12, LM_MAX_ENTRIES = 256 };

static inline size_t lm_null_bytes(size_t rows) {
  return (rows + 7) / 8;
}

/* Whole numbers as `base + row * stride + unit * n`, each n taking `width` bytes. */
typedef struct {
  uint64_t base, unit;
  uint8_t width, stride;
} lm_packing;

typedef struct {
  size_t size;      /* Of the encoded column. */
  lm_column column; /* Short decimals are unspelled here. */
  size_t rows;
  bool has_nulls;
  lm_cell least, most;  /* Of the numbers. */
  lm_packing packing;   /* Of the numbers, or of the lengths of the texts. */
  lm_cell prefix;       /* What all texts start with. */
  const lm_cell *texts; /* The column's cells, or the entries of its dictionary. */
  size_t text_count;
  size_t weight;        /* The size of all the rows' texts. */
  const uint8_t *codes; /* Each row's entry, or NULL without a dictionary. */
} lm_encoding;

/* Plans the layout of `column`. False without memory. */
bool lm_encoding_choose(lm_arena *arena, lm_column column, size_t rows, lm_encoding *plan);

/* Writes plan->size bytes, and may overwrite LM_SLACK more. */
void lm_encoding_write(const lm_encoding *plan, char *to);

/* About how many bytes of text the column held in `bytes` gives. Any bytes are safe. */
size_t lm_encoding_weight(lm_cell bytes);

/* The rows to read. */
typedef struct {
  const uint32_t *rows; /* Rising, or NULL for the first. */
  size_t count;
  size_t of; /* How many the chunk has. */
} lm_picks;

/* What a reader learns of a column beside its cells. */
typedef struct {
  lm_type type;
  size_t entry_count; /* Of its dictionary, or 0. */
  const char *codes;  /* With two or more entries, a byte for each of the chunk's rows. */
} lm_decoded;

/* Fills `cells` from the column held in `bytes`, which they may point into. Any bytes are safe:
 * it gives LM_EIO for those it cannot read, or LM_ENOMEM. */
LM_MUST_CHECK lm_status lm_encoding_read(lm_arena *arena, lm_cell bytes, lm_picks picks,
                                         lm_cell *cells, lm_decoded *out);

#endif
