/* SQL functions that spare a subquery from being run again for values that it has been run for:
 *   CASE WHEN lm_recalls(site, values...) THEN lm_recalled(site) ELSE lm_remember(site, subquery)
 * END Each subquery of a statement has its own site. */
#ifndef LM_SQL_RECALL_H
#define LM_SQL_RECALL_H

#include "hook/memo.h"

#include <sqlite3.h>

enum { LM_RECALL_SITES = 16, LM_RECALL_KEY = 256 };

typedef struct {
  lm_memo memo;
  char key[LM_RECALL_KEY + LM_SLACK]; /* The values that were last asked about. */
  size_t key_size;                    /* 0 if they were too long. */
  lm_result found;
  lm_arena arena; /* Of `found`. */
} lm_recall_site;

/* All zeros is one that knows nothing. */
typedef struct {
  lm_recall_site sites[LM_RECALL_SITES];
} lm_recall;

/* `recall` must outlast the connection's statements. Returns SQLite's code. */
int lm_recall_add_functions(sqlite3 *connection, lm_recall *recall);

/* Releases all that it holds, and leaves it knowing nothing. */
void lm_recall_forget(lm_recall *recall);

#endif
