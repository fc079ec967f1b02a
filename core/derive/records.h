/* Finds each row's group by its tuple (tuple.h). A group has a record with its tuple and then its
 * partials, which so cost one cache miss. Records are numbered in the order met. */
#ifndef LM_DERIVE_RECORDS_H
#define LM_DERIVE_RECORDS_H

#include "derive/aggregate.h"

/* Its owner sets the first three, and clears the rest. */
typedef struct {
  lm_keeper *keeper;
  size_t capacity;
  size_t width; /* How many partials a group has. */
  size_t count;
  size_t key_size; /* A tuple is in its record if it is shorter. The first rows decide it. */
  char *records;
  uint32_t *entries; /* Some of a tuple's hash, above its group's number from 1; or 0. */
  size_t mask;       /* Of a place among the entries. */
} lm_group_records;

/* Gives each of some tuples its group's partials, which start as zeros. There must be room for
 * each to be a new group. False without memory. */
bool lm_group_records_find(lm_group_records *self, lm_arena *scratch, const lm_cell *tuples,
                           size_t rows, lm_partial **groups);

/* The same, where there will be no other rows and each group's lie together. It points into
 * the tuples. */
bool lm_group_records_list(lm_group_records *self, const lm_cell *tuples, size_t rows,
                           lm_partial **groups);

/* Fills in a tuple for each group. */
void lm_group_records_tuples(const lm_group_records *self, lm_cell *tuples);

static inline lm_partial *lm_group_records_partials(const lm_group_records *self, size_t group) {
  char *record = self->records + group * (self->key_size + self->width * sizeof(lm_partial));
  return (lm_partial *)(void *)(record + self->key_size);
}

#endif
