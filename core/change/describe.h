/* A step that pairs the old and the new rows of each key in order, and says how they differ. */
#ifndef LM_DESCRIBE_H
#define LM_DESCRIBE_H

#include "table/step.h"

/* The slots that it leaves, with a row for each pair. The old row's columns follow, and then the
 * new one's. */
enum {
  LM_CHANGE_KEY,     /* The values that identify the row, with commas between them. */
  LM_CHANGE_KIND,    /* "added", "removed" or "changed". */
  LM_CHANGE_COLUMNS, /* A list of the names of those that differ, in a row that changed. */
  LM_CHANGE_OLD,     /* A JSON object of those columns, or of all in a row that was removed. */
  LM_CHANGE_NEW,
  LM_CHANGE_OPENED, /* A list of the names of the columns that came into conflict. */
  LM_CHANGE_CLOSED,
  LM_CHANGE_WIDTH,
};

/* Rows with one key lie together in one batch. */
typedef struct {
  lm_step step;
  size_t key, state; /* The state is 1 for an old row, and 2 for a new one. */
  size_t conflicts;  /* Or LM_NO_SLOT. */
  lm_slots slots, identity;
  const lm_cell *names; /* Of `slots`. */
} lm_describe_changes;
lm_step_run lm_describe_run;

#endif
