/* Deals rows to the tasks of a Spark job, so that those with one key meet on every machine. */
#ifndef LM_DEAL_H
#define LM_DEAL_H

#include "table/step.h"

/* Adds, for a column of folded keys, the number of each row's task, from 0. */
typedef struct {
  lm_map map;
  size_t tasks;
} lm_deal;
lm_map_cell lm_deal_cell;

#endif
