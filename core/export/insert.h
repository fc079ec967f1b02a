/* Puts rows into a table of a SQLite database. */
#ifndef LM_INSERT_H
#define LM_INSERT_H

#include "store/database.h"

/* Runs `sql` for each row, with the batch's first slots as its parameters. `affinities` has a
 * letter for each: 't' if its column keeps text as it is, 'n' if it makes it a number where it can,
 * and 'r' if that is always a float. A value that this would change is a fault of the batch, and
 * ends it. With NULL, no column changes a value. */
LM_MUST_CHECK lm_status lm_insert(lm_database *database, const char *sql, const char *affinities,
                                  lm_batch *batch, lm_error *err);

#endif
