/* Letter case, accents and spaces. Each function takes text and gives text, in NFC: the same cell
 * or a part of it where it can, else a new one in `arena`. It returns NULL or lm_out_of_memory. */
#ifndef LM_LETTERS_H
#define LM_LETTERS_H

#include "value/text.h"

typedef const char *lm_rewrite(lm_arena *arena, lm_cell text, lm_cell *out);

/* By Unicode's full mappings for no language in particular, so ß becomes SS. */
lm_rewrite lm_upper, lm_lower;

/* Capitalises each word, and puts the rest in lower case. */
lm_rewrite lm_title_case;

/* The form in which texts that differ only by case are equal. */
lm_rewrite lm_fold_case;

/* Takes accents and strokes off Latin and Greek letters. Other scripts' marks spell words; they
 * stay. */
lm_rewrite lm_remove_accents;

/* Drops control and formatting characters but for tabs, line ends and the joiners that emoji and
 * scripts need, and makes every kind of space a plain one. */
lm_rewrite lm_strip_invisible;

/* Trims, and makes each run of white space one space. */
lm_rewrite lm_collapse_spaces;

/* Without Unicode's white space at either end. */
lm_cell lm_trim(lm_cell text);

#endif
