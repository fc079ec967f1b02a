/* Where written bytes go: an open stream, or a draft that replaces a file all at once.
 * A draft has no name until it is committed, so nothing is left of it however the process ends. */
#ifndef LM_OUTPUT_H
#define LM_OUTPUT_H

#include "base/shared.h"
#include "base/status.h"

typedef struct lm_output lm_output;

/* Writes to what `descriptor` is open on. `name` is what messages call it. On success and on
 * failure alike, the caller releases *out with lm_release. */
LM_MUST_CHECK lm_status lm_output_stream(int descriptor, const char *name, lm_output **out,
                                         lm_error *err);

/* The same for a draft of the file at the absolute `path`, whose permissions it takes if it exists.
 * Releasing a draft that was not committed discards it. */
LM_MUST_CHECK lm_status lm_output_draft(const char *path, const char *name, lm_output **out,
                                        lm_error *err);

LM_MUST_CHECK lm_status lm_output_write(lm_output *output, const char *bytes, size_t size,
                                        lm_error *err);

/* Whether the reader of a pipe has left. */
bool lm_output_unread(const lm_output *output);

/* Ends a draft and makes it durable, which leaves its commit little that can fail. */
LM_MUST_CHECK lm_status lm_output_finish(lm_output *output, lm_error *err);

int lm_output_descriptor(const lm_output *output);

/* Finishes a draft and puts it in its file's place. */
LM_MUST_CHECK lm_status lm_output_commit(lm_output *output, lm_error *err);

#endif
