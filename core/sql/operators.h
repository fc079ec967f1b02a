/* Steps for those of SQL's operators that are too common to leave to a formula (formula.h). */
#ifndef LM_SQL_OPERATORS_H
#define LM_SQL_OPERATORS_H

#include "table/step.h"
#include "value/arithmetic.h"
#include "value/figures.h"
#include "value/zone.h"

/* Adds a column of decimals, computed from two others. It is null where either is. */
typedef struct {
  lm_step step;
  size_t left, right;
  lm_decimal_operator *operate;
  lm_units_operator *operate_on_all;       /* The same, unless it rounds. */
  lm_figures_operator *operate_on_figures; /* The same, or NULL. */
  bool rounds;                             /* Only a division can. */
  int places;
  lm_rounding rounding;
} lm_arithmetic;
lm_step_run lm_arithmetic_run;

/* These give the left operand without its sign. */
lm_decimal_operator lm_left_size;
lm_units_operator lm_left_sizes;
lm_figures_operator lm_left_figures;

/* Adds a column of `type` with the cells of one slot where `test` is not null, and else another's.
 */
typedef struct {
  lm_step step;
  size_t test, slots[2];
  lm_type type;
} lm_choice;
lm_step_run lm_choice_run;

/* Gives the start of HH:MM:SS at a time, by a zone's clocks. */
typedef struct {
  lm_map map;
  const lm_zone *zone;
  size_t size; /* From 1 to 8. */
} lm_time_of_day;
lm_map_cell lm_time_of_day_cell;

/* LIKE, for a pattern that has no wildcard but a % at either end. */
typedef struct {
  lm_map map;
  lm_cell text; /* In lower case, and not null. */
  bool at_start, at_end;
} lm_like;
lm_map_cell lm_like_cell;

#endif
