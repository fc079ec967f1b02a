#include "table/pipe.h"

#include "base/pool.h"

typedef struct {
  lm_job job;
  lm_pipe *pipe;
  lm_batch *batch;
  lm_status status;
  lm_error err;
} passage;

struct lm_pipe {
  lm_shared shared;
  lm_step **steps;
  size_t step_count;
  passage *ring;
  size_t window, pushed, popped;
  atomic_bool closing;
};

static void run_steps(lm_job *job) {
  passage *self = (passage *)job;
  lm_pipe *pipe = self->pipe;
  self->status = LM_OK;
  for (size_t i = 0; i < pipe->step_count && !self->status && !atomic_load(&pipe->closing); i++)
    self->status = lm_step_apply(pipe->steps[i], self->batch, &self->err);
}

static passage *wait_for_oldest(lm_pipe *pipe) {
  passage *oldest = &pipe->ring[pipe->popped++ % pipe->window];
  lm_pool_wait(&oldest->job);
  return oldest;
}

static void close_pipe(void *object) {
  lm_pipe *pipe = object;
  atomic_store(&pipe->closing, true);
  while (pipe->popped < pipe->pushed)
    lm_release(wait_for_oldest(pipe)->batch);
  for (size_t i = 0; i < pipe->step_count; i++)
    lm_release(pipe->steps[i]);
}

lm_pipe *lm_pipe_new(lm_step *const *steps, size_t count, bool narrow) {
  lm_pipe *pipe = lm_shared_new(sizeof *pipe, close_pipe);
  if (!pipe)
    return NULL;
  size_t threads = lm_pool_size();
  pipe->window = narrow || threads == 1 ? 1 : 4 + 2 * threads;
  pipe->ring = lm_alloc(&pipe->shared.arena, pipe->window, sizeof(passage));
  pipe->steps = lm_alloc(&pipe->shared.arena, count, sizeof(lm_step *));
  if (!pipe->ring || !pipe->steps) {
    lm_release(pipe);
    return NULL;
  }
  for (; pipe->step_count < count; pipe->step_count++)
    pipe->steps[pipe->step_count] = lm_retain(steps[pipe->step_count]);
  return pipe;
}

bool lm_pipe_has_room(const lm_pipe *pipe) {
  /* The window opens as batches are taken, so a reader of the first rows pays for few others. */
  return pipe->pushed - pipe->popped < lm_min(pipe->window, 1 + 2 * pipe->popped);
}

void lm_pipe_push(lm_pipe *pipe, lm_batch *batch) {
  batch->sequence = pipe->pushed;
  passage *newest = &pipe->ring[pipe->pushed++ % pipe->window];
  newest->job.run = run_steps;
  newest->pipe = pipe;
  newest->batch = batch;
  lm_pool_submit(&newest->job);
}

lm_status lm_pipe_pop(lm_pipe *pipe, lm_batch **out, lm_error *err) {
  *out = NULL;
  if (pipe->popped == pipe->pushed)
    return LM_OK;
  passage *oldest = wait_for_oldest(pipe);
  if (oldest->status == LM_OK) {
    *out = oldest->batch;
  } else {
    lm_release(oldest->batch);
    *err = oldest->err;
  }
  return oldest->status;
}
