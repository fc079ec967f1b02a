/* A row's conflicts are a list of text, three items an entry, with a column's entries together.
 * Two such lists merge by putting one after the other. */
#ifndef LM_CONFLICTS_H
#define LM_CONFLICTS_H

#include "value/list.h"

typedef struct {
  lm_cell column, source, value;
} lm_conflict;

/* Takes the first entry off `*conflicts`. False at the end. */
static inline bool lm_conflict_next(lm_cell *conflicts, lm_conflict *entry) {
  return lm_list_next(conflicts, LM_TEXT, &entry->column) &&
         lm_list_next(conflicts, LM_TEXT, &entry->source) &&
         lm_list_next(conflicts, LM_TEXT, &entry->value);
}

/* Takes the first column's entries off `*conflicts`, which has some, and gives its name. */
lm_cell lm_conflict_next_column(lm_cell *conflicts, lm_cell *name);

/* Appends an entry, spelling its value, which is of `type` and may be null. */
void lm_conflict_append(lm_buffer *conflicts, lm_type type, lm_conflict entry);

#endif
