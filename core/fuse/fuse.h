/* Fusion: one row for each key, with every disagreement kept. */
#ifndef LM_FUSE_H
#define LM_FUSE_H

#include "table/step.h"
#include "value/zone.h"

typedef struct {
  lm_cell name;
  bool is_key;       /* A match column, which is never a conflict. */
  bool one_spelling; /* Refuse a source that spells one key in two ways. */
  bool by_day;       /* Times agree when they fall on one day. */
} lm_fused_column;

/* The slots of a batch before fusion. Rows with one key stand together, in the order in which
 * they win. Sources count from 1. */
enum { LM_FUSE_KEY, LM_FUSE_SOURCE, LM_FUSE_ID, LM_FUSE_COLUMNS };

/* Replaces such a batch by the keys, the fused columns, the conflicts, and the members: a list
 * that holds, for each row that was fused, its source's number as a varint and then its id. */
typedef struct {
  lm_step step;
  lm_cell entity;
  const lm_cell *sources;
  size_t source_count, column_count;
  lm_fused_column *columns;
  const lm_zone *zone;
} lm_fuse;
lm_step_run lm_fuse_run;

#endif
