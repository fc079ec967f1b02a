#include "derive/frame.h"

#include "derive/aggregate.h"
#include "derive/cells.h"
#include "value/arithmetic.h"
#include "value/text.h"

static lm_type result_type(const lm_frame *frame) {
  return frame->summary == LM_FRAME_SUM     ? LM_NUMERIC
         : frame->summary == LM_FRAME_COUNT ? LM_BIGINT
                                            : frame->type;
}

static void learn_type(lm_frame *frame, lm_type type) {
  lm_arena *arena = &frame->step.shared.arena;
  frame->type = type;
  frame->inside = lm_queue_of(arena, frame->summary == LM_FRAME_COUNT ? LM_BIGINT : frame->type);
  frame->results = lm_queue_of(arena, result_type(frame));
}

static void clear_sum(lm_frame *frame) {
  lm_sum_clear(&frame->sum);
  frame->count = 0;
}

static const char *subtract(lm_frame *frame, lm_cell cell) {
  static const char zero[1 + LM_SLACK] = "0";
  lm_arena *arena = &frame->step.shared.arena;
  lm_scaled number = {.units = cell.number};
  if (frame->type == LM_BIGINT || lm_scaled_read(cell, &number))
    return lm_sum_add_scaled(&frame->sum, arena, (lm_scaled){-number.units, number.scale});
  lm_decimal_room room;
  const char *reason = lm_decimal_subtract(lm_decimal_arena(&room), lm_text(zero, 1), cell, &cell);
  return reason ? reason : lm_sum_add(&frame->sum, arena, LM_NUMERIC, cell);
}

/* Drops the cells that `cell` will both outlast and beat, so that the best is always in front. */
static void drop_beaten(lm_frame *frame, lm_cell cell) {
  lm_queue *inside = &frame->inside;
  while (!lm_queue_is_empty(inside)) {
    int order = lm_compare(frame->type, cell, lm_queue_cell(inside, lm_queue_back(inside)));
    if (frame->summary == LM_FRAME_MAX ? order < 0 : order > 0)
      break;
    lm_queue_drop_back(inside);
  }
}

static const char *enter(lm_frame *frame, lm_cell cell) {
  int64_t place = frame->taken++;
  if (!cell.size && frame->summary < LM_FRAME_FIRST)
    return NULL;
  const char *reason = NULL;
  bool is_total = frame->summary <= LM_FRAME_COUNT;
  frame->count += is_total;
  if (frame->summary == LM_FRAME_SUM)
    reason = lm_sum_add(&frame->sum, &frame->step.shared.arena, frame->type, cell);
  else if (frame->summary == LM_FRAME_LAST)
    lm_queue_clear(&frame->inside);
  else if (frame->summary == LM_FRAME_MIN || frame->summary == LM_FRAME_MAX)
    drop_beaten(frame, cell);
  bool matters = frame->slides || (!is_total && lm_queue_length(&frame->inside) <= frame->skipped);
  return matters && !lm_queue_push(&frame->inside, cell, place) ? lm_out_of_memory : reason;
}

static const char *leave_before(lm_frame *frame, int64_t place) {
  lm_queue *inside = &frame->inside;
  const char *reason = NULL;
  while (!reason && !lm_queue_is_empty(inside) && lm_queue_front(inside)->mark < place) {
    frame->count -= frame->summary <= LM_FRAME_COUNT;
    if (frame->summary == LM_FRAME_SUM)
      reason = subtract(frame, lm_queue_cell(inside, lm_queue_front(inside)));
    lm_queue_drop_front(inside);
  }
  return reason;
}

/* Makes what is inside the summary of the next rows, of which only the first may slide. */
static const char *tell(lm_frame *frame, lm_arena *scratch, int64_t rows) {
  const char *reason = frame->slides ? leave_before(frame, frame->told + frame->from) : NULL;
  lm_cell result = LM_NULL;
  if (frame->summary == LM_FRAME_COUNT)
    result = lm_number(frame->count);
  else if (frame->summary != LM_FRAME_SUM && lm_queue_length(&frame->inside) > frame->skipped)
    result = lm_queue_cell(&frame->inside, lm_queue_front(&frame->inside) + frame->skipped);
  else if (frame->count && !reason)
    reason = lm_sum_total(&frame->sum, scratch, &result);
  frame->told += rows;
  frame->ready += rows;
  return reason || lm_queue_push(&frame->results, result, rows) ? reason : lm_out_of_memory;
}

/* A frame that ends before its own row is told ahead, for rows that may never come. */
static void take_back(lm_frame *frame, int64_t rows) {
  frame->ready -= rows;
  while (rows) {
    lm_queued *last = lm_queue_back(&frame->results);
    int64_t fewer = last->mark < rows ? last->mark : rows;
    rows -= fewer;
    if (!(last->mark -= fewer))
      lm_queue_drop_back(&frame->results);
  }
}

static const char *end_partition(lm_frame *frame, lm_arena *scratch) {
  const char *reason = NULL;
  while (frame->told < frame->taken && !reason)
    reason = tell(frame, scratch, frame->slides ? 1 : frame->taken - frame->told);
  if (!reason)
    take_back(frame, frame->told - frame->taken);
  frame->taken = frame->told = 0;
  lm_queue_clear(&frame->inside);
  clear_sum(frame);
  return reason;
}

static const char *take(lm_frame *frame, lm_arena *scratch, int64_t start, lm_cell cell) {
  const char *reason = NULL;
  if (start == LM_STARTS_PARTITION) {
    reason = end_partition(frame, scratch);
    if (frame->to < 0 && !reason)
      reason = tell(frame, scratch, -frame->to);
  } else if (start == LM_STARTS_PEERS && frame->until == LM_STARTS_PEERS) {
    reason = tell(frame, scratch, frame->taken - frame->told);
  }
  if (reason || (reason = enter(frame, cell)))
    return reason;
  return !frame->until && frame->taken > frame->to ? tell(frame, scratch, 1) : NULL;
}

lm_status lm_frame_run(lm_step *step, lm_batch *batch, lm_error *err) {
  lm_frame *frame = (lm_frame *)step;
  const lm_cell *starts = batch->columns[frame->starts].cells;
  const lm_cell *cells = batch->columns[frame->slot].cells;
  if (!frame->has_started)
    learn_type(frame, batch->columns[frame->slot].type);
  frame->has_started |= batch->rows > 0;
  lm_queue_tidy(&frame->inside);
  lm_queue_tidy(&frame->results);
  const char *reason = NULL;
  for (size_t row = 0, rows = batch->rows; row < rows && !reason; row++)
    reason = take(frame, lm_batch_arena(batch), starts[row].number, cells[row]);
  return lm_derive_check(frame->label, reason, err);
}

lm_status lm_frame_finish(lm_frame *frame, lm_error *err) {
  lm_arena scratch = {0};
  const char *reason = end_partition(frame, &scratch);
  lm_arena_free(&scratch);
  return lm_derive_check(frame->label, reason, err);
}

lm_status lm_frame_give(lm_frame *frame, lm_batch *batch, lm_error *err) {
  lm_queue *results = &frame->results;
  lm_keeper keeper = {.arena = lm_batch_arena(batch), .copies = true};
  lm_cell *cells = lm_batch_add(batch, result_type(frame));
  if (!cells)
    return lm_no_memory(err);
  for (size_t row = 0, rows = batch->rows; row < rows;) {
    lm_queued *next = lm_queue_front(results);
    lm_cell cell = lm_queue_cell(results, next);
    if (cell.size && lm_keep(&keeper, result_type(frame), cell, &cell))
      return lm_no_memory(err);
    for (; next->mark && row < rows; next->mark--)
      cells[row++] = cell;
    if (!next->mark)
      lm_queue_drop_front(results);
  }
  frame->ready -= (int64_t)batch->rows;
  return LM_OK;
}
