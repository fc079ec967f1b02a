/* The comparisons that SQLite offers a virtual table, as the terms of a scan. */
#ifndef LM_TERMS_H
#define LM_TERMS_H

#include "sql/scan.h"

/* Fills `plan` with the comparisons that a scan can make, and tells SQLite which, and at what cost.
 */
void lm_terms_choose(const lm_sql_table *table, sqlite3_index_info *offer, lm_plan *plan);

/* Gives a scan the values of its plan's terms, copying text into `arena`. *possible is whether any
 * row can meet them. */
LM_MUST_CHECK lm_status lm_terms_bind(lm_scan_cursor *scan, sqlite3_value **values, lm_arena *arena,
                                      bool *possible, lm_error *err);

#endif
