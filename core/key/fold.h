/* The one key folder. A key is bytes that are equal when the values match, and that order as the
 * values do: plain numbers by value, then other text by bytes; dates by time. */
#ifndef LM_FOLD_H
#define LM_FOLD_H

#include "table/step.h"
#include "value/loosen.h"
#include "value/zone.h"

typedef enum {
  LM_FOLD_NUMBER,  /* As written, but a plain number by its value. */
  LM_FOLD_EXACT,   /* As written, in the same order. */
  LM_FOLD_DAY,     /* A date, or the day of a time in the zone. */
  LM_FOLD_RISING,  /* For sorting: by the column's type, with nulls last. */
  LM_FOLD_FALLING, /* The reverse, with nulls still last. */
} lm_folding;

typedef struct {
  size_t slot;
  lm_folding folding;
  lm_looseness loose; /* What is overlooked in text, before it is folded. */
} lm_key_part;

/* No key starts with this byte. The id of a row without a key does, and so sorts after them. */
enum { LM_KEYLESS = 0xFF };

/* Adds a column of keys. A null in a part that is not for sorting makes the key null, unless there
 * is an `id` slot: then the row gets a key of its own, from `source` and its id. */
typedef struct {
  lm_step step;
  size_t part_count;
  lm_key_part *parts;
  const lm_zone *zone;
  size_t id; /* Or LM_NO_SLOT. */
  size_t source;
  bool nulls; /* A null part is a value like any other, and the last in order. */
} lm_fold;
lm_step_run lm_fold_run;

/* Writes bytes as a part that is not a key's last, and returns its end. `to` needs twice their
 * size, 2 bytes more and LM_SLACK. */
char *lm_fold_bytes(char *to, lm_cell bytes);

/* Writes the key that LM_FOLD_RISING makes of one cell, and returns its end. `to` needs the cell's
 * size, 16 bytes more and LM_SLACK. */
char *lm_fold_rising(char *to, lm_type type, lm_cell cell);

/* That key of a text is this many bytes, and then the text. */
enum { LM_RISING_TEXT_HEAD = 2 };

/* Adds a column of row ids that rise with the rows: the batch's number, counted from `first`, then
 * the row's. No such id is the start of another. Counts the batches. */
typedef struct {
  lm_step step;
  size_t first;
} lm_number_rows;
lm_step_run lm_number_rows_run;

#endif
