#include "derive/group.h"

#include "value/units.h"

/* Beside its records, a tally may keep the larger of these: in all, and for each that it can hold.
 */
enum { KEPT_BYTES = 8 << 20, KEPT_A_GROUP = 64 };

enum { PATIENCE = 1 << 19, PAUSE_BATCHES = 1024, PASSED_BATCHES = 31 };

static void close_group(lm_step *step) {
  lm_idle_close(&((lm_group *)step)->idle);
}

void lm_group_open(lm_group *group) {
  group->idle = LM_NONE_IDLE;
  group->step.close = close_group;
}

static bool count_down(atomic_int *batches) {
  return atomic_load(batches) > 0 && atomic_fetch_sub(batches, 1) > 0;
}

/* `full` is the tally that this one follows, if any. Unless that halved its rows, there are too
 * many keys for the next to do better. */
static void put_back(lm_group *group, lm_group_tally *tally, const lm_group_tally *full) {
  lm_idle_put(&group->idle, &tally->head);
  if (full && full->rows < 2 * full->groups.count)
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

/* Rows of K keys in random order repeat one about rows * groups / 2K times. Past PATIENCE groups,
 * a tally goes on only if by that it can hold all K. */
static bool is_full(const lm_group_tally *tally, size_t more) {
  size_t groups = tally->groups.count, capacity = tally->groups.capacity;
  return groups + more > capacity ||
         tally->keeper.bytes > lm_max(KEPT_BYTES, KEPT_A_GROUP * capacity) ||
         (groups > PATIENCE && tally->rows * groups > 2 * (tally->rows - groups) * capacity);
}

static lm_status gather_batch(lm_group *group, lm_batch *batch, lm_error *err) {
  lm_group_tally *tally = lm_idle_take(&group->idle), *full = NULL;
  if (!tally || is_full(tally, batch->rows)) {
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

/* Makes each row a group of its own. */
static lm_status pass_batch(const lm_grouping *grouping, lm_batch *batch, lm_error *err) {
  const lm_column *columns = lm_batch_restart(batch, batch->rows);
  for (size_t i = 0; i < grouping->by.count; i++)
    LM_TRY(lm_batch_share(batch, columns[grouping->by.at[i]], err));
  for (size_t i = 0; i < grouping->count; i++) {
    lm_aggregate one = grouping->aggregates[i];
    lm_column column = columns[one.slot];
    if (one.aggregation == LM_AGGREGATE_SUM && column.type == LM_BIGINT)
      column.type = LM_UNSPELLED(0);
    LM_TRY(lm_batch_share(batch, column, err));
  }
  return LM_OK;
}

/* Even one batch is worth grouping only if some keys are common. */
static lm_status thin_batch(lm_group *group, lm_batch *batch, lm_error *err) {
  if (count_down(&group->passes))
    return pass_batch(&group->grouping, batch, err);
  size_t rows = batch->rows;
  LM_TRY(group_batch(group, batch, err));
  if (batch->rows >= rows - rows / 64)
    atomic_store(&group->passes, PASSED_BATCHES);
  return LM_OK;
}

lm_status lm_group_run(lm_step *step, lm_batch *batch, lm_error *err) {
  lm_group *group = (lm_group *)step;
  LM_TRY(lm_batch_spell(batch, group->grouping.by_set, err));
  if (!group->limit)
    return group_batch(group, batch, err);
  return (count_down(&group->pause) ? thin_batch : gather_batch)(group, batch, err);
}

lm_status lm_group_rest(lm_group *group, lm_batch *batch, lm_error *err) {
  lm_group_tally *tally = lm_idle_take(&group->idle);
  lm_status status = tally ? lm_group_tally_give(tally, batch, err) : LM_OK;
  lm_release(tally);
  return status;
}
