/* Runs a chain of steps over batches on all threads, and hands them back in the order given.
 * One thread pushes and pops. */
#ifndef LM_PIPE_H
#define LM_PIPE_H

#include "table/step.h"

typedef struct lm_pipe lm_pipe;

/* A pipe that keeps its own references to `steps`, or NULL. lm_release waits for the batches
 * that are being worked on, and drops the rest. A `narrow` one takes one batch at a time, which
 * starts no thread. */
lm_pipe *lm_pipe_new(lm_step *const *steps, size_t count, bool narrow);

bool lm_pipe_has_room(const lm_pipe *pipe);

/* Takes over the caller's reference to `batch`. The pipe must have room. */
void lm_pipe_push(lm_pipe *pipe, lm_batch *batch);

/* Gives the oldest batch to the caller, or NULL when there is none or a step failed on it. */
LM_MUST_CHECK lm_status lm_pipe_pop(lm_pipe *pipe, lm_batch **out, lm_error *err);

#endif
