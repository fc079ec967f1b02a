/* A decision holds for as long as the sources say what they said when it was taken. */
#ifndef LM_DECISIONS_H
#define LM_DECISIONS_H

#include "table/batch.h"
#include "value/zone.h"

/* The slots of a batch of decisions, which is ordered by key. A column is its name, and a value is
 * as it prints. The value and the source may be null. */
enum {
  LM_DECIDED_KEY,
  LM_DECIDED_COLUMN,
  LM_DECIDED_BASIS,
  LM_DECIDED_VALUE,
  LM_DECIDED_SOURCE,
  LM_DECIDED_WIDTH,
};

/* The decisions on one key. Start with only `all`. */
typedef struct {
  const lm_batch *all;
  size_t first, end;
} lm_decided;

/* Moves on to the decisions on `key`, which is above those before it. False if there are none. */
bool lm_decisions_find(lm_decided *decided, lm_cell key);

/* A cell, and what its sources say (conflicts.h). */
typedef struct {
  lm_cell column;
  lm_type type;
  const lm_zone *zone;
  lm_cell entries;
} lm_disputed;

/* A decision gives either a source or a value of the cell's type, which may be null. */
typedef struct {
  bool holds;
  lm_cell source, value;
} lm_ruling;

/* Whether any of the decisions is on that column. */
bool lm_decisions_concern(lm_decided decided, lm_cell column);

/* Finds the decision that holds for a cell, if one does. False without memory. */
bool lm_decisions_rule(lm_decided decided, lm_disputed cell, lm_arena *arena, lm_ruling *out);

/* A digest of one column's entries (conflicts.h), whatever their order and however often each is
 * repeated, as text in `arena`. Stores keep it, so it must never change. False without memory. */
bool lm_basis(lm_arena *arena, lm_cell entries, lm_cell *out);

#endif
