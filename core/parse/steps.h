/* The steps of parse_date and parse_number. Each is an lm_map over a column of text. */
#ifndef LM_PARSE_STEPS_H
#define LM_PARSE_STEPS_H

#include "parse/date.h"
#include "table/step.h"

/* To choose how to read a column, a judging step tries each cell in every reading and adds its
 * verdict, a bigint of these bits. A null has none. */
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

/* Whether a column's text includes numbers that its source stored as numbers. Those are spelled
 * with a decimal point, whatever the rest has. */
typedef enum {
  LM_NONE_STORED,
  LM_SOME_STORED,
  LM_STORED_OR_GROUPED, /* Besides, some of the rest may be spelled just like them. */
} lm_stored_numbers;

/* Adds decimals or bigints; or verdicts on the decimal point and the decimal comma. */
typedef struct {
  lm_map map;
  char separator;
  bool whole;
  lm_stored_numbers stored;
  const char *mismatch; /* The reason given for a text that is no number. */
} lm_parse_numbers;
lm_map_cell lm_parse_number_cell, lm_judge_number_cell;

#endif
