/* Floats as decimals of 15 significant digits, or as whole numbers of up to 18. */
#ifndef LM_SQL_ROUNDING_H
#define LM_SQL_ROUNDING_H

#include "value/figures.h"

/* So many are rounded at once, so `values` must be readable up to a multiple of it. */
enum { LM_FLOAT_LANES = 4 };

/* Rounds the exact value of each float, halves away from zero, and points `cells` at the results.
 * NaN gives null. False if one is infinite. */
bool lm_round_floats(const double *values, size_t count, lm_scaled *results, lm_cell *cells);

#endif
