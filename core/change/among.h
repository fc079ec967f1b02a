/* Picks rows by id out of a batch whose first slot holds rising ids. */
#ifndef LM_AMONG_H
#define LM_AMONG_H

#include "table/batch.h"

typedef struct {
  const lm_cell *ids; /* Rising, and none twice. */
  size_t count;
  bool prefixes; /* They are how the wanted ids start, and none starts another. */
} lm_among;

/* Orders `ids` and removes the repeats. Returns how many are left. */
size_t lm_order_ids(lm_cell *ids, size_t count);

/* The wanted rows among `rows` rising ids, in `arena`; or NULL. */
uint32_t *lm_among_find(lm_arena *arena, const lm_among *among, const lm_cell *ids, size_t rows,
                        size_t *count);

#endif
