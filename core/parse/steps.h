/* The steps of parse_date and parse_number. Each is an lm_map over a column of text. */
#ifndef LM_PARSE_STEPS_H
#define LM_PARSE_STEPS_H

#include "parse/date.h"
#include "table/step.h"

/* To choose how to read a column, a judging step tries each cell in every reading and adds its
 * verdict, a bigint of these bits. */
enum {
  LM_MAX_READINGS = 3, /* Bit i: reading i fits. */
  LM_DIFFERS = 3,      /* Bit LM_DIFFERS + i + j - 1: readings i and j fit, with other values. */
  LM_HAS_TIME = 6,
  LM_VERDICTS = 128,
};

/* Adds dates or times by its one reading, or verdicts on all of them. It has no `convert`. */
typedef struct {
  lm_map map;
  lm_date_reading readings[LM_MAX_READINGS];
  size_t count;
} lm_parse_dates;
lm_step_run lm_parse_dates_run, lm_judge_dates_run;

/* Adds decimals or bigints; or verdicts on the decimal point and the decimal comma. */
typedef struct {
  lm_map map;
  char separator;
  bool whole;
  const char *mismatch; /* The reason given for a text that is no number. */
} lm_parse_numbers;
lm_map_cell lm_parse_number_cell, lm_judge_number_cell;

#endif
