/* A batch of an entity's source rows, sorted by key, as the report reads it. */
#ifndef LM_REPORT_GROUPS_H
#define LM_REPORT_GROUPS_H

#include "table/batch.h"

/* A group is the source rows of one key, in source order, and then the entity's own row. */
typedef struct {
  size_t count;
  uint32_t *starts;       /* The first row of each group, and the end of the last. */
  const lm_cell *sources; /* Each row's source, counted from 1. */
  bool *disputed;         /* For each group: whether the column in hand is in conflict. */
} lm_groups;

/* The entity's row, which is also the end of the source rows. */
static inline size_t lm_fused_row(const lm_groups *groups, size_t group) {
  return groups->starts[group + 1] - 1;
}

static inline size_t lm_source_of(const lm_groups *groups, size_t row) {
  return (size_t)groups->sources[row].number - 1;
}

#endif
