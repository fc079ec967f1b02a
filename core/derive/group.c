#include "derive/group.h"

enum { MAX_BYTES = 8 << 20, PAUSE_BATCHES = 1024 };

static void close_group(lm_step *step) {
  lm_idle_close(&((lm_group *)step)->idle);
}

void lm_group_open(lm_group *group) {
  group->idle = LM_NONE_IDLE;
  group->step.close = close_group;
}

static bool is_paused(lm_group *group) {
  return atomic_load(&group->pause) > 0 && atomic_fetch_sub(&group->pause, 1) > 0;
}

/* `full` is the tally that this one follows, if any. Unless that halved its rows, there are too
 * many keys for the next to do better. */
static void put_back(lm_group *group, lm_group_tally *tally, const lm_group_tally *full) {
  lm_idle_put(&group->idle, &tally->head);
  if (full && full->rows < 2 * full->groups)
    atomic_store(&group->pause, PAUSE_BATCHES);
}

static lm_status group_batch(const lm_group *group, lm_batch *batch, lm_error *err) {
  lm_group_tally *tally = lm_group_tally_new(&group->grouping, batch->rows, false);
  if (!tally)
    return lm_no_memory(err);
  lm_status status = lm_group_tally_take(tally, batch, err);
  status = status ? status : lm_group_tally_give(tally, batch, err);
  lm_release(tally);
  return status;
}

static lm_status gather_batch(lm_group *group, lm_batch *batch, lm_error *err) {
  lm_group_tally *tally = lm_idle_take(&group->idle), *full = NULL;
  if (!tally || tally->groups + batch->rows > tally->capacity || tally->keeper.bytes > MAX_BYTES) {
    full = tally;
    tally = lm_group_tally_new(&group->grouping, lm_max(group->limit, batch->rows), true);
  }
  lm_status status = tally ? lm_group_tally_take(tally, batch, err) : lm_no_memory(err);
  if (status)
    lm_release(tally);
  else
    put_back(group, tally, full);
  lm_batch_restart(batch, 0);
  if (full && !status)
    status = lm_group_tally_give(full, batch, err);
  lm_release(full);
  return status;
}

lm_status lm_group_run(lm_step *step, lm_batch *batch, lm_error *err) {
  lm_group *group = (lm_group *)step;
  return !group->limit || is_paused(group) ? group_batch(group, batch, err)
                                           : gather_batch(group, batch, err);
}

lm_status lm_group_rest(lm_group *group, lm_batch *batch, lm_error *err) {
  lm_group_tally *tally = lm_idle_take(&group->idle);
  lm_status status = tally ? lm_group_tally_give(tally, batch, err) : LM_OK;
  lm_release(tally);
  return status;
}
