/* What one aggregate of one group has so far, and how rows add to it.
 * An aggregate has the type of the column it is made from, and ignores nulls. So results can be
 * taken again as rows, in any order; only lists and joins are made in one go.
 * Decimals may be unspelled (units.h), but for a list or a join. Only a sum takes figures.
 * Functions return NULL or a reason (text.h). */
#ifndef LM_DERIVE_AGGREGATE_H
#define LM_DERIVE_AGGREGATE_H

#include "table/batch.h"
#include "value/sum.h"
#include "value/text.h"

typedef enum {
  LM_AGGREGATE_SUM,   /* Of decimals or bigints. */
  LM_AGGREGATE_COUNT, /* Adds up bigints that count rows. Never null. */
  LM_AGGREGATE_MIN,
  LM_AGGREGATE_MAX,
  LM_AGGREGATE_ANY,  /* For a column whose values in a group are all the same. */
  LM_AGGREGATE_LIST, /* A list of the values. The rows must come in one batch, in key order. */
  LM_AGGREGATE_JOIN, /* The bytes of the values, in order. The rows must come in one batch. */
} lm_aggregation;

/* All zeros has had no rows. */
typedef union {
  struct {
    lm_cell cell;
    uint64_t lead; /* Of an extreme: higher for a better cell, or equal. Of a join: its size. */
  };
  struct {
    int64_t units;
    int scale;
    bool summed;
    lm_sum *rest; /* What `units` had no room for, or NULL. */
  };
} lm_partial;

/* Where partials keep what they need. */
typedef struct {
  lm_arena *arena;
  bool copies;  /* Whether they outlast the batches that they take. */
  bool reuses;  /* Whether a better extreme may be written over the copy of the last. */
  size_t bytes; /* Of the text that was copied. */
} lm_keeper;

/* Sets `*kept` to a cell that lasts as long as the keeper needs it. */
static inline const char *lm_keep(lm_keeper *keeper, lm_type type, lm_cell cell, lm_cell *kept) {
  if (keeper->copies && !lm_is_fixed(type)) {
    char *to = lm_reserve(keeper->arena, cell.size);
    if (!to)
      return lm_out_of_memory;
    lm_commit(keeper->arena, lm_copy(to, cell.text, cell.size));
    keeper->bytes += cell.size;
    cell.text = to;
  }
  *kept = cell;
  return NULL;
}

/* Adds each row of a column to the partial at place `place` of its own in `groups`. With
 * `are_one`, all rows have the same, and `groups` has been filled only for the first. */
const char *lm_partials_take(lm_aggregation aggregation, lm_partial **groups, bool are_one,
                             size_t place, lm_batch *batch, size_t slot, lm_keeper *keeper);

/* Makes a partial that has kept a cell of an unspelled type fit to take spelled decimals. */
const char *lm_partial_spell(lm_aggregation aggregation, lm_partial *partial, lm_type type,
                             lm_keeper *keeper);

const char *lm_partial_result(lm_aggregation aggregation, const lm_partial *partial,
                              lm_arena *arena, lm_cell *out);

#endif
