/* A step that fills a row's cells into constant text, as SQLite's printf and json_object do. */
#ifndef LM_SQL_TEMPLATE_H
#define LM_SQL_TEMPLATE_H

#include "table/step.h"

/* Cells may have the mark of empty text (scalars.h). */
typedef enum {
  LM_FILL_TEXT,   /* Up to any NUL. Null is nothing. */
  LM_FILL_NUMBER, /* A bigint, or a decimal of at most `places`. Null is 0. */
  LM_FILL_JSON,   /* Quoted, unless it is a bigint or null. */
} lm_filling;

typedef struct {
  size_t slot;
  lm_filling filling;
  size_t places, width; /* A width is in bytes. */
  char padding;         /* A space or a zero goes before the cell; a minus means spaces after it. */
  lm_cell after;
} lm_blank;

/* Adds a column of text, which the caller knows not to be empty. It fails on a decimal that a float
 * would change, and on a batch to whose text it would add megabytes. */
typedef struct {
  lm_step step;
  lm_cell start;
  size_t count;
  lm_blank *blanks;
} lm_template;
lm_step_run lm_template_run;

#endif
