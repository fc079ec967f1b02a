/* lm_sliding_min(x, type) and lm_sliding_max(x, type): window functions for frames that rows leave.
 * SQLite's own keep such a frame in an index, and in 3.40 give wrong values once that outgrows a
 * page. `type` is the name of the type by which x orders. */
#ifndef LM_SQL_SLIDING_H
#define LM_SQL_SLIDING_H

#include <sqlite3.h>

/* Returns SQLite's code. */
int lm_sliding_add_functions(sqlite3 *connection);

#endif
