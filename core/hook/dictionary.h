/* A table from texts to cells, filled once and then only read; and the step that translates by it.
 */
#ifndef LM_DICTIONARY_H
#define LM_DICTIONARY_H

#include "table/step.h"

typedef struct {
  lm_cell key, value;
} lm_definition;

typedef struct {
  lm_definition *places;
  size_t mask, longest;
} lm_dictionary;

/* Makes room for `count` keys. False without memory. */
bool lm_dictionary_start(lm_dictionary *dictionary, lm_arena *arena, size_t count);

/* `key` is not null. Its text, and the value's, must last as long as the dictionary. */
void lm_dictionary_put(lm_dictionary *dictionary, lm_cell key, lm_cell value);

/* The value for a key, or NULL. */
const lm_cell *lm_dictionary_find(const lm_dictionary *dictionary, lm_cell key);

/* Adds a column with each cell's translation, looked up as it is printed. */
typedef struct {
  lm_map map;
  lm_dictionary dictionary;
  bool loose;         /* The keys are case-folded, and so is each cell, once trimmed. */
  const char *reason; /* If set, a cell that is not found is bad. */
  bool has_fallback;  /* Otherwise it becomes `fallback`, or without one stays. */
  lm_cell fallback;
} lm_translation;
lm_map_cell lm_translate_cell;
lm_step_run lm_translate_run;

#endif
