/* A store's tables as SQLite's virtual tables. They cannot be written. */
#ifndef LM_MODULE_H
#define LM_MODULE_H

#include "sql/source.h"

/* Makes `table` readable as `name`, and with a `schema` also lists it there. The connection keeps a
 * reference to the table's source. Returns SQLite's code. */
int lm_sql_mount(sqlite3 *connection, lm_sql_table *table, const char *name, const char *schema);

#endif
