/* Text as `similar` sees it: words without case or accents, with one space between them. */
#ifndef LM_WORDS_H
#define LM_WORDS_H

#include "table/step.h"

/* A word is a run of letters, a run of digits, or one sign of a script that has no spaces. */
lm_map_cell lm_words_cell;

#endif
