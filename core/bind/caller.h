/* Calls a user's function on each row of a batch, and makes columns of what it returns. */
#ifndef LM_BIND_CALLER_H
#define LM_BIND_CALLER_H

#include "base/pool.h"
#include "base/recycler.h"
#include "bind/cell.h"
#include "hook/memo.h"

typedef enum { LM_PASS_VALUE, LM_PASS_LIST, LM_PASS_ROW } lm_passing;

typedef struct {
  lm_passing passing;
  lm_slots slots;
  size_t present; /* The argument is nil where this slot is null. May be LM_NO_SLOT. */
} lm_argument;

typedef enum { LM_GIVES_VALUE, LM_GIVES_TRUTH, LM_GIVES_ROWS } lm_giving;

/* What one thread needs to make calls. */
typedef struct {
  atomic_bool busy;
  lua_State *L;         /* Its own state, with the callee at index 1; or NULL. */
  lm_recycler recycler; /* That state's memory. */
  lm_memo memo;
} lm_seat;

/* A step whose two counters are the rows that the function left out, and those it added. */
typedef struct {
  lm_step step;
  lm_argument *arguments;
  size_t argument_count;
  size_t subject; /* The slot that faults name, and whose nulls get no call. May be LM_NO_SLOT. */
  lm_giving giving;
  lm_type *types; /* Of the first results; each may be LM_ANY_TYPE. */
  size_t type_count;
  const lm_zone *zone;
  const char *label; /* What reasons call the function. */
  bool remembers;    /* The result depends on the subject alone. */
  lm_cell recipe;    /* A Lua chunk that makes the callee in another state. */
  lm_seat seats[LM_MAX_THREADS];
} lm_call;

/* Runs the lm.Callee (lua/meta/call.lua) at `index` on a batch. Raises only what is no row's
 * fault. */
void lm_call_on_batch(lua_State *L, int index, lm_call *call, lm_seat *seat, lm_batch *batch);

/* The same in a state of the thread's own. */
lm_step_run lm_call_run;

/* Releases the seats. */
void lm_call_close(lm_step *step);

#endif
