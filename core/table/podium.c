#include "table/podium.h"

#include "value/order.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

enum { MAX_PROBES = 8, AHEAD = 16 };

/* After so many rows, a batch that is hardly thinned has the next few pass untried. */
enum { TRIAL_ROWS = 1 << 19, PASSED_BATCHES = 15 };

typedef struct {
  lm_cell key;
  uint64_t leads[]; /* The lowest so far, rising. A place that nobody has yet is UINT64_MAX. */
} partition;

typedef struct {
  lm_idler head;
  size_t room; /* Bytes that are left for partitions. */
  size_t rows, passes, mask;
  partition **table;
} standings;

/* A quarter to a half of the bytes are for the table. */
static standings *new_standings(size_t bytes) {
  standings *all = lm_shared_new(sizeof *all, NULL);
  size_t places = 1;
  while (4 * places * sizeof(partition *) <= bytes)
    places *= 2;
  if (all && (all->table = lm_alloc_zeros(&all->head.shared.arena, places + MAX_PROBES,
                                          sizeof(partition *)))) {
    all->mask = places - 1;
    all->room = bytes / 2;
    return all;
  }
  lm_release(all);
  return NULL;
}

static void close_podium(lm_step *step) {
  lm_idle_close(&((lm_podium *)step)->idle);
}

void lm_podium_open(lm_podium *podium) {
  podium->idle = LM_NONE_IDLE;
  podium->step.close = close_podium;
}

static partition *new_partition(standings *all, lm_cell key, size_t wanted) {
  size_t size = sizeof(partition) + wanted * sizeof(uint64_t) + key.size;
  partition *made = size > all->room ? NULL : lm_alloc(&all->head.shared.arena, 1, size);
  if (made) {
    all->room -= size;
    memset(made->leads, 0xFF, wanted * sizeof(uint64_t));
    made->key = lm_text(memcpy(made->leads + wanted, key.text, key.size), key.size);
  }
  return made;
}

/* Or NULL, if there is no room for it. */
static partition *partition_of(standings *all, partition **place, lm_cell key, size_t wanted) {
  for (partition **end = place + MAX_PROBES; place < end; place++) {
    if (!*place)
      return *place = new_partition(all, key, wanted);
    if (lm_same_text((*place)->key, key))
      return *place;
  }
  return NULL;
}

/* Whether a row may still be among the first. A lower lead is earlier; an equal one may be. */
static bool contends(uint64_t *leads, size_t wanted, uint64_t lead) {
  size_t at = wanted - 1;
  if (lead > leads[at])
    return false;
  for (; at && leads[at - 1] > lead; at--)
    leads[at] = leads[at - 1];
  leads[at] = lead;
  return true;
}

static size_t sift(const lm_podium *podium, standings *all, const lm_batch *batch, uint32_t *rows) {
  const lm_cell *keys = batch->columns[podium->key].cells;
  lm_column column = batch->columns[podium->first.slot];
  uint64_t flip = -(uint64_t)podium->first.falling,
           of_null = podium->first.nulls_first ? 0 : UINT64_MAX;
  size_t kept = 0, count = batch->rows;
  /* Until a row is kept or not, `rows` has its place in the table. */
  for (size_t row = 0; row < count; row++) {
    rows[row] = (uint32_t)(XXH3_64bits(lm_readable(keys[row]), keys[row].size) & all->mask);
    __builtin_prefetch(all->table + rows[row]);
  }
  for (uint32_t row = 0; row < count; row++) {
    __builtin_prefetch(all->table[rows[lm_min(row + AHEAD, count - 1)]]);
    lm_cell cell = column.cells[row], key = lm_text(lm_readable(keys[row]), keys[row].size);
    partition *own = partition_of(all, all->table + rows[row], key, podium->wanted);
    uint64_t lead = cell.size ? lm_rough_order(column.type, cell) ^ flip : of_null;
    rows[kept] = row;
    kept += !own || contends(own->leads, podium->wanted, lead);
  }
  return kept;
}

lm_status lm_podium_run(lm_step *step, lm_batch *batch, lm_error *err) {
  lm_podium *podium = (lm_podium *)step;
  uint32_t *rows = lm_alloc(lm_batch_arena(batch), batch->rows, sizeof *rows);
  standings *all = rows ? lm_idle_take(&podium->idle) : NULL;
  if (!rows || !(all = all ? all : new_standings(podium->bytes)))
    return lm_no_memory(err);
  size_t kept = batch->rows;
  if (all->passes) {
    all->passes--;
  } else {
    kept = sift(podium, all, batch, rows);
    all->rows += batch->rows;
    all->passes =
        all->rows > TRIAL_ROWS && kept > batch->rows - batch->rows / 8 ? PASSED_BATCHES : 0;
  }
  lm_idle_put(&podium->idle, &all->head);
  return kept == batch->rows ? LM_OK : lm_batch_take(batch, rows, kept, err);
}
