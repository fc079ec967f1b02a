/* A store that is written beside its path and takes it only when whole: a new one, or a backup.
 * Its file is private and locked. One that a killed process left is emptied and used again. */
#ifndef LM_UNFINISHED_H
#define LM_UNFINISHED_H

#include "base/shared.h"
#include "base/status.h"

/* Releasing one that was not put in place removes its file. */
typedef struct lm_unfinished lm_unfinished;

/* `path` is absolute, and `name` is what messages call the store. Gives LM_EBUSY while another has
 * the file. *out is the caller's to release, also after a failure. */
LM_MUST_CHECK lm_status lm_unfinished_open(const char *path, const char *name, lm_unfinished **out,
                                           lm_error *err);

/* Starts sending what has been written to the disk, so that placing the file has less to wait for.
 */
void lm_unfinished_send(const lm_unfinished *store);

/* Gives the file the path `target`, in the same folder, durably. */
LM_MUST_CHECK lm_status lm_unfinished_place(lm_unfinished *store, const char *target,
                                            lm_error *err);

#endif
