/* Values as the words by which they are found: in lower case, without accents, each followed by a
 * space. A time is its day in a zone, and one more word for the instant. */
#ifndef LM_WORDS_H
#define LM_WORDS_H

#include "table/step.h"
#include "value/zone.h"

/* Adds a column with the words of the given slots. No phrase runs from one value into the next. */
typedef struct {
  lm_step step;
  lm_slots slots;
  const lm_zone *zone;
} lm_words;
lm_step_run lm_words_run;

/* Adds a column that lists the `names` of those slots in which one of the `phrases` occurs. */
typedef struct {
  lm_words words;
  lm_cell *names, *phrases;
  size_t phrase_count;
} lm_find_words;
lm_step_run lm_find_words_run;

#endif
