/* Where a source lists a key many times and agrees with itself, one row stands for those through
 * the sort. It has all their values, and a cell that names them: first a list item with the gaps,
 * then the members (fuse.h). A gap is a value that a member lacks, as two varints: the member's
 * place among these, and the column's among the entity's, both from 0. */
#ifndef LM_FUSE_MEMBERS_H
#define LM_FUSE_MEMBERS_H

#include "fuse/fuse.h"
#include "value/list.h"

/* Adds that cell, and may merge rows into earlier ones. */
typedef struct {
  lm_step step;
  size_t key, id;
  lm_slots values, columns; /* Each value's slot, and its column in the entity. */
  uint32_t source;
} lm_agreeing;
lm_step_run lm_agreeing_run;

static inline lm_cell lm_members_of(lm_cell cell, lm_cell *gaps) {
  return lm_text_until(lm_get_item(cell.text, false, gaps), cell.text + cell.size);
}

/* Gives a group one row for each of its members again. Any copy lasts until `room` is next used.
 * False without memory. */
bool lm_members_spread(lm_group *group, lm_buffer *room);

#endif
