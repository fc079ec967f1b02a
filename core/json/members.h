/* Reads the records of a loose batch (records.h) into columns. A member of a nested object is named
 * by its path, with dots; an array is kept as JSON text. Text is in NFC. A record that is no sound
 * object is a fault, and adds no column and no type. */
#ifndef LM_MEMBERS_H
#define LM_MEMBERS_H

#include "table/step.h"

typedef struct {
  lm_step step;
  const char *name; /* Of the input. */
  bool by_lines;
  bool keeps_raw; /* Whether the records themselves stay in the batch. */
} lm_members;
lm_step_run lm_members_run;

#endif
