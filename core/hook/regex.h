/* Steps that match a text column against a PCRE2 pattern. A match that takes too long is a fault.
 */
#ifndef LM_REGEX_H
#define LM_REGEX_H

#include "table/step.h"

#define PCRE2_CODE_UNIT_WIDTH 8
#include <pcre2.h>

/* A part of a replacement: text, or if that is null a group. */
typedef struct {
  lm_cell text;
  size_t group;
} lm_piece;

typedef struct {
  lm_step step;
  size_t from;
  pcre2_code *code;
  bool jit;
  uint32_t groups;
  lm_piece *pieces;
  size_t piece_count;
  bool once;     /* To replace only the first match. */
  bool optional; /* To extract nulls, and no fault, where nothing matches. */
} lm_regex;

/* Fills in `code`, `jit` and `groups`, which the step then owns. LM_EINPUT says what is wrong. */
LM_MUST_CHECK lm_status lm_regex_compile(lm_regex *regex, lm_cell pattern, bool ignore_case,
                                         lm_error *err);

/* Adds a column in which the pieces stand for each match. */
lm_step_run lm_replace_run;

/* Adds a column for each piece, with its group in the first match. */
lm_step_run lm_extract_run;

/* Adds a column that tells whether there is a match before any NUL. It fails, and finds no fault,
 * if that takes too long. */
lm_step_run lm_test_run;

#endif
