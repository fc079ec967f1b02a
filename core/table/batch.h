/* A batch is one or a few thousand rows of a table on their way from a source to a sink.
 * One thread has it at a time. Its columns are numbered by slot. Cells are never overwritten once
 * a step is done with them: a step adds columns, so slots may share cells and cells may share text.
 * That text lies in the batch's arena, or in an object the batch holds.
 *
 * A column of decimals may be unspelled (units.h, figures.h). It is spelled before it is shown to a
 * fault, to Lua, or to a step that has not asked for it so. */
#ifndef LM_BATCH_H
#define LM_BATCH_H

#include "base/buffer.h"
#include "base/shared.h"
#include "base/status.h"
#include "value/cell.h"

typedef struct {
  lm_type type;
  const lm_cell *cells;
} lm_column;

/* A bad cell or row. It keeps the columns as they were, so it outlasts the row. */
typedef struct {
  const lm_column *columns;
  size_t width, row;
  size_t slot; /* Of the bad cell, or LM_NO_SLOT. */
  const char *reason;
  int64_t tag; /* Who found it; 0 until lm_settle says. */
} lm_fault;

#define LM_NO_SLOT SIZE_MAX

/* In a list of rows, stands for a row of nulls. */
#define LM_NO_ROW UINT32_MAX

typedef struct {
  lm_shared shared;
  size_t rows, width, capacity;
  size_t sequence; /* How many batches came before it in its pipe. */
  lm_column *columns;
  bool has_unspelled;
  lm_cell bytes;     /* The rows as bytes: for a decoding step, or from an encoding one. */
  void *payload;     /* What a source leaves for its first step, or a last step for its sink. */
  lm_buffer faults;  /* Of lm_fault. */
  lm_buffer held;    /* Of pointers to lm_shared. */
  lm_buffer codings; /* Of lm_coding. */
} lm_batch;

/* A batch with no columns yet, or NULL. Release it with lm_release. */
lm_batch *lm_batch_new(size_t rows);

static inline lm_arena *lm_batch_arena(lm_batch *batch) {
  return &batch->shared.arena;
}

/* Adds a column and returns its cells, not cleared, for the caller to fill; or NULL. */
lm_cell *lm_batch_add(lm_batch *batch, lm_type type);

/* The same for `count` columns. */
lm_cell **lm_batch_add_several(lm_batch *batch, lm_type type, size_t count);

/* Adds a column whose cells exist. */
LM_MUST_CHECK lm_status lm_batch_share(lm_batch *batch, lm_column column, lm_error *err);

/* Starts the batch anew with `rows` rows and no columns. Returns the earlier columns, which stay
 * readable. */
const lm_column *lm_batch_restart(lm_batch *batch, size_t rows);

/* Leaves the batch no columns, and of its memory only a copy of its bytes. One with faults, with
 * another owner, or with too many bytes to gain by it, keeps its memory. */
void lm_batch_shed(lm_batch *batch);

/* Adds a column holding the given rows of `column`, one for each row of the batch. */
LM_MUST_CHECK lm_status lm_batch_gather(lm_batch *batch, lm_column column, const uint32_t *rows,
                                        lm_error *err);

/* Keeps the given rows in the given order. They may repeat. */
LM_MUST_CHECK lm_status lm_batch_take(lm_batch *batch, const uint32_t *rows, size_t count,
                                      lm_error *err);

/* Some slots, one bit each. The last bit stands for all that have none. */
typedef uint64_t lm_slot_set;

#define LM_ALL_SLOTS UINT64_MAX

static inline lm_slot_set lm_slot_bit(size_t slot) {
  return (lm_slot_set)1 << lm_min(slot, 63);
}

/* Gives those of some slots that hold figures a unit, or else spells them. */
LM_MUST_CHECK lm_status lm_batch_leave_figures(lm_batch *batch, lm_slot_set slots, lm_error *err);

/* Spells those of some slots that are unspelled. */
LM_MUST_CHECK lm_status lm_batch_spell(lm_batch *batch, lm_slot_set slots, lm_error *err);

/* Keeps `object`, an lm_shared that cells point into, for as long as the batch lives. */
LM_MUST_CHECK lm_status lm_batch_hold(lm_batch *batch, void *object, lm_error *err);

/* Notes a bad cell or row. `reason` is copied; it ends a sentence that starts with the value, or
 * with "the row". lm_out_of_memory (text.h) fails the call instead. */
LM_MUST_CHECK lm_status lm_batch_fault(lm_batch *batch, size_t row, size_t slot, const char *reason,
                                       lm_error *err);

static inline lm_fault *lm_batch_faults(const lm_batch *batch, size_t *count) {
  *count = batch->faults.size / sizeof(lm_fault);
  return (lm_fault *)(void *)batch->faults.bytes;
}

#endif
