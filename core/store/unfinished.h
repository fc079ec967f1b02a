/* A store that is written beside its path and takes it only when whole: a new one, or a backup.
 * Its file is private and locked. One that a killed process left is emptied and used again. */
#ifndef LM_UNFINISHED_H
#define LM_UNFINISHED_H

#include "store/database.h"

/* Releasing one that was not put in place removes its file. */
typedef struct lm_unfinished lm_unfinished;

/* `path` is absolute, and `name` is what messages call the store. Gives LM_EBUSY while another has
 * the file. *out is the caller's to release, also after a failure. */
LM_MUST_CHECK lm_status lm_unfinished_open(const char *path, const char *name, lm_unfinished **out,
                                           lm_error *err);

/* Speeds up the one connection that is to fill the file, and keeps it open until the file is placed
 * or released. */
LM_MUST_CHECK lm_status lm_unfinished_fill(lm_unfinished *store, lm_database *database,
                                           lm_error *err);

/* Gives the file the path `target`, in the same folder, durably. */
LM_MUST_CHECK lm_status lm_unfinished_place(lm_unfinished *store, const char *target,
                                            lm_error *err);

/* As lm_tail_forget, for the connection that fills it. */
void lm_unfinished_forget(lm_unfinished *store, bool forgets);

#endif
