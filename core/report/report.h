/* Counts how an entity's sources overlap and agree, and totals their numbers. */
#ifndef LM_REPORT_H
#define LM_REPORT_H

#include "table/step.h"
#include "value/zone.h"

typedef struct {
  lm_cell name;
  bool by_day;      /* Times are equal when they fall on one day. */
  lm_slots holders; /* The sources to total. None unless it is a number column. */
} lm_reported_column;

/* The slots of a batch. The entity is the last source, and fills the conflicts and whether a lookup
 * failed. The columns come in the entity's order. */
enum { LM_REPORT_KEY, LM_REPORT_SOURCE, LM_REPORT_CONFLICTS, LM_REPORT_FAILED, LM_REPORT_COLUMNS };

/* The step's counters: the entity's, then each source's, then each column's. */
enum { LM_KEYS_IN_ALL, LM_ROWS_OPEN, LM_ENTITY_COUNTERS };
enum { LM_SOURCE_KEYS, LM_SOURCE_ONLY, LM_SOURCE_KEYLESS, LM_SOURCE_COUNTERS };
enum { LM_CELLS_EQUAL, LM_CELLS_ACCEPTED, LM_CELLS_DISPUTED, LM_COLUMN_COUNTERS };

/* Replaces a batch of groups (groups.h) by its sums that are not zero, one a row: the column, the
 * source and the part (totals.h), each counted from 1, and the amount. */
typedef struct {
  lm_step step;
  lm_cell entity;
  size_t source_count, column_count;
  lm_reported_column *columns;
  const lm_zone *zone;
} lm_report;
lm_step_run lm_report_run;

#endif
