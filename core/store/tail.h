/* SQLite writes a page at a time, and the system takes a few large writes in half the time of many
 * small ones. So the end of a file that only one connection has open is gathered in memory, and
 * any thread writes it. */
#ifndef LM_TAIL_H
#define LM_TAIL_H

#include "base/flusher.h"
#include "store/database.h"

/* Releasing one gives the connection back its own writing, and drops what it has not committed. */
typedef struct lm_tail lm_tail;

/* Takes over the connection's writing. `flusher` has its file, which is empty. Both must outlast
 * the tail. NULL without memory. */
lm_tail *lm_tail_new(lm_database *database, lm_flusher *flusher);

/* While it `forgets`, the tables of a store that was large by then leave the system's cache as they
 * are read. Their memory serves for what is made of them, far quicker than untouched memory. */
void lm_tail_forget(lm_tail *tail, bool forgets);

#endif
