/* A connection of lm's own to an empty database, which speaks lm's SQL; and its values as cells. */
#ifndef LM_SQL_CONNECTION_H
#define LM_SQL_CONNECTION_H

#include "store/database.h"

/* *out is the caller's to release, also on failure. */
LM_MUST_CHECK lm_status lm_sql_connect(lm_database **out, lm_error *err);

/* Reads the result at `place`, from 1, as a cell of `type` in `arena`. */
LM_MUST_CHECK lm_status lm_sql_cell(sqlite3_value *value, lm_type type, size_t place,
                                    lm_arena *arena, lm_cell *out, lm_error *err);

#endif
