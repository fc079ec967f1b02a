/* A temporary file with no name, for what does not fit in memory. It goes with the process, however
 * that ends. It lies in $TMPDIR, or else in /var/tmp, which unlike /tmp is seldom memory itself. */
#ifndef LM_SPILL_H
#define LM_SPILL_H

#include "base/shared.h"
#include "base/status.h"

typedef struct {
  lm_shared shared;
  int file;
  size_t size;
} lm_spill;

const char *lm_spill_folder(void);

/* *out is the caller's to release, also on failure. */
LM_MUST_CHECK lm_status lm_spill_open(lm_spill **out, lm_error *err);

LM_MUST_CHECK lm_status lm_spill_append(lm_spill *spill, const char *bytes, size_t size,
                                        lm_error *err);

LM_MUST_CHECK lm_status lm_spill_read(const lm_spill *spill, size_t start, char *to, size_t size,
                                      lm_error *err);

/* Gives back the room of bytes that will not be read again, where the file system can. */
void lm_spill_forget(const lm_spill *spill, size_t start, size_t size);

#endif
