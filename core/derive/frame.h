/* Gives each sorted row a summary of its frame: the rows of its partition from one place to
 * another. The step takes the batches in order, on one thread, and leaves them as they are. A frame
 * may reach into later ones, so a batch gets its column afterwards, from lm_frame_give.
 * Memory grows with the distances, but not with partitions or peers. */
#ifndef LM_FRAME_H
#define LM_FRAME_H

#include "derive/relative.h"
#include "value/sum.h"

/* Only the first and the last may be a null among other cells. A count of nothing is 0, and any
 * other summary of it is null. */
typedef enum {
  LM_FRAME_SUM, /* Of bigints or decimals, as a decimal. */
  LM_FRAME_COUNT,
  LM_FRAME_MIN,
  LM_FRAME_MAX,
  LM_FRAME_FIRST,
  LM_FRAME_LAST,
} lm_summary;

typedef struct {
  lm_step step;
  lm_summary summary;
  size_t starts; /* The slot of lm_starts. */
  size_t slot;
  lm_cell label; /* What messages call it. */
  /* With `slides`, a frame starts `from` rows after its own row; else where the partition does. */
  bool slides;
  int64_t from;
  /* It ends before the next row that starts at least `until`. If that is LM_STARTS_NOTHING, it ends
   * `to` rows after its own, which is no less than `from`; else it does not slide. */
  lm_start until;
  int64_t to;
  size_t skipped; /* For the first: so many rows of the frame are passed over. */

  lm_type type; /* Of the slot. */
  bool has_started;
  int64_t taken, told; /* How many rows of the partition have come, and have their summaries. */
  lm_queue inside;     /* The cells that may yet matter, marked with their places. */
  lm_sum sum;
  int64_t count;
  lm_queue results; /* Each is marked with how many rows it is for... */
  int64_t ready;    /* ...and these are all of them. */
} lm_frame;
lm_step_run lm_frame_run;

/* Ends the last partition, once all batches have been taken. */
LM_MUST_CHECK lm_status lm_frame_finish(lm_frame *frame, lm_error *err);

static inline bool lm_frame_is_ready(const lm_frame *frame, const lm_batch *batch) {
  return frame->ready >= (int64_t)batch->rows;
}

/* Adds the column to the oldest batch that was taken and lacks it, for which it must be ready. */
LM_MUST_CHECK lm_status lm_frame_give(lm_frame *frame, lm_batch *batch, lm_error *err);

#endif
