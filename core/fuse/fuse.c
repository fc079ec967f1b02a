#include "fuse/fuse.h"

#include "base/advice.h"
#include "fuse/members.h"
#include "fuse/rules.h"

typedef struct {
  const lm_fuse *fuse;
  const lm_column *in;
  size_t count, follower_count;
  uint32_t *starts;    /* The first row of each group, and the end of the last. */
  uint32_t *followers; /* The rows that are not the first of their group... */
  uint32_t *leaders;   /* ...and the group of each. */
  bool *disputed;      /* For each group: whether any column is, then whether each one is. */
  lm_cell **winners;   /* By column, then by group. */
  lm_buffer *spread;
} groups;

static bool *disputes_of(const groups *all, size_t group) {
  return all->disputed + group * (1 + all->fuse->column_count);
}

/* False without memory. */
static bool group_at(const groups *all, size_t group, lm_group *out) {
  *out = (lm_group){all->fuse, all->in, all->starts[group], all->starts[group + 1]};
  return lm_members_spread(out, all->spread);
}

static bool find_groups(groups *all, lm_arena *arena, size_t rows) {
  const lm_cell *keys = all->in[LM_FUSE_KEY].cells;
  uint32_t *starts = all->starts = lm_alloc(arena, 3 * (rows + 1), sizeof(uint32_t));
  if (!starts)
    return false;
  uint32_t *followers = all->followers = starts + rows + 1;
  uint32_t *leaders = all->leaders = followers + rows + 1;
  uint32_t count = 0;
  for (uint32_t row = 0; row < rows; row++) {
    starts[count] = followers[row - count] = row;
    leaders[row - count] = count - 1;
    count += !row || !lm_same_text(keys[row - 1], keys[row]);
  }
  starts[count] = (uint32_t)rows;
  all->count = count;
  all->follower_count = rows - count;
  all->disputed = lm_alloc_zeros(arena, count, 1 + all->fuse->column_count);
  all->winners = lm_alloc(arena, all->fuse->column_count, sizeof(lm_cell *));
  return all->disputed && all->winners;
}

static lm_status check_spellings(const groups *all, size_t column, lm_arena *arena, lm_error *err) {
  lm_looseness loose = all->fuse->columns[column].loose;
  const lm_cell *cells = all->in[LM_FUSE_COLUMNS + column].cells;
  const lm_cell *sources = all->in[LM_FUSE_SOURCE].cells;
  for (size_t i = 0; i < all->follower_count; i++) {
    size_t row = all->followers[i];
    lm_cell a = cells[row - 1], b = cells[row];
    if (sources[row - 1].number != sources[row].number || lm_same_text(a, b))
      continue;
    lm_cell loose_a, loose_b;
    if (lm_loosen(arena, loose, a, &loose_a) || lm_loosen(arena, loose, b, &loose_b))
      return lm_no_memory(err);
    if (!lm_same_text(loose_a, loose_b))
      return lm_fail(err, LM_EINPUT,
                     "%s: %s spells one %s in two ways, \"%.*s\" and \"%.*s\"; " LM_FOLD_ADVICE,
                     all->fuse->entity.text, all->fuse->sources[sources[row].number - 1].text,
                     all->fuse->columns[column].name.text, (int)lm_min(a.size, 200), a.text,
                     (int)lm_min(b.size, 200), b.text);
  }
  return LM_OK;
}

/* Each group's first value wins, and any other that differs from it opens a dispute. A column's
 * rules then have their say on every difference. */
static void choose_winners(const groups *all, size_t column, lm_cell *winners) {
  lm_column from = all->in[LM_FUSE_COLUMNS + column];
  const lm_fused_column *rules = &all->fuse->columns[column];
  bool by_day = rules->by_day && !rules->is_ruled, compared = !rules->is_key || rules->is_ruled;
  const lm_zone *zone = all->fuse->zone;
  for (size_t group = 0; group < all->count; group++)
    winners[group] = from.cells[all->starts[group]];
  for (size_t i = 0; i < all->follower_count && compared; i++) {
    lm_cell other = from.cells[all->followers[i]], *winner = &winners[all->leaders[i]];
    if (!other.size)
      continue;
    if (!winner->size) {
      *winner = other;
    } else if (by_day ? lm_zone_day(zone, other.number) != lm_zone_day(zone, winner->number)
                      : !lm_same(from.type, other, *winner)) {
      bool *disputes = disputes_of(all, all->leaders[i]);
      disputes[0] = disputes[1 + column] = true;
    }
  }
}

static lm_status apply_rules(const groups *all, lm_court *court, lm_cell *choices, lm_error *err) {
  for (size_t group = 0; group < all->count; group++) {
    bool *disputes = disputes_of(all, group);
    size_t start = court->choices.size;
    if (disputes[0] || all->fuse->has_followers || all->fuse->decisions) {
      lm_outcome outcome = {all->winners, group, disputes + 1};
      lm_group rows;
      if (!group_at(all, group, &rows))
        return lm_no_memory(err);
      LM_TRY(lm_court_hear(court, rows, outcome, err));
    }
    choices[group] = lm_text_since(&court->choices, start);
  }
  return court->choices.failed ? lm_no_memory(err) : LM_OK;
}

static bool add_conflicts(const groups *all, lm_batch *batch) {
  lm_cell *conflicts = lm_batch_add(batch, LM_CONFLICTS);
  lm_buffer text = {.arena = lm_batch_arena(batch)};
  for (size_t group = 0; conflicts && group < all->count; group++) {
    const bool *disputes = disputes_of(all, group);
    size_t start = text.size;
    lm_group rows;
    if (disputes[0] && !group_at(all, group, &rows))
      return false;
    for (size_t column = 0; disputes[0] && column < all->fuse->column_count; column++)
      if (disputes[1 + column])
        lm_group_list(rows, column, &text);
    conflicts[group] = lm_text_since(&text, start);
  }
  return conflicts && !text.failed;
}

static bool add_members(const groups *all, lm_batch *batch) {
  const lm_cell *own = all->in[LM_FUSE_MEMBERS].cells;
  size_t rows = all->starts[all->count], room = 0;
  for (size_t row = 0; row < rows; row++)
    room += own[row].size;
  lm_cell *members = lm_batch_add(batch, LM_BYTES);
  char **starts = lm_alloc(lm_batch_arena(batch), rows + 1, sizeof(char *));
  char *to = lm_reserve(lm_batch_arena(batch), room);
  if (!members || !starts || !to)
    return false;
  for (size_t row = 0; row < rows; row++) {
    lm_cell gaps, some = lm_members_of(own[row], &gaps);
    starts[row] = to;
    to = lm_copy(to, some.text, some.size);
  }
  lm_commit(lm_batch_arena(batch), starts[rows] = to);
  for (size_t group = 0; group < all->count; group++)
    members[group] = lm_text_until(starts[all->starts[group]], starts[all->starts[group + 1]]);
  return true;
}

lm_status lm_fuse_batch(const lm_fuse *fuse, lm_advisor *advisor, lm_batch *batch, lm_error *err) {
  lm_buffer spread = {.arena = lm_batch_arena(batch)};
  groups all = {.fuse = fuse, .in = batch->columns, .spread = &spread};
  if (!find_groups(&all, lm_batch_arena(batch), batch->rows))
    return lm_no_memory(err);
  lm_batch_restart(batch, all.count);
  LM_TRY(lm_batch_gather(batch, all.in[LM_FUSE_KEY], all.starts, err));
  for (size_t column = 0; column < all.fuse->column_count; column++) {
    if (all.fuse->columns[column].one_spelling)
      LM_TRY(check_spellings(&all, column, lm_batch_arena(batch), err));
    lm_cell *winners = all.winners[column] =
        lm_batch_add(batch, all.in[LM_FUSE_COLUMNS + column].type);
    if (!winners)
      return lm_no_memory(err);
    choose_winners(&all, column, winners);
  }
  if (fuse->decisions)
    LM_TRY(lm_batch_hold(batch, fuse->decisions, err));
  if (fuse->ruled_count || fuse->decisions) {
    lm_court court;
    lm_cell *choices = lm_batch_add(batch, LM_BYTES);
    if (!choices || !lm_court_open(&court, fuse, advisor, lm_batch_arena(batch)))
      return lm_no_memory(err);
    LM_TRY(apply_rules(&all, &court, choices, err));
  }
  return add_conflicts(&all, batch) && add_members(&all, batch) ? LM_OK : lm_no_memory(err);
}

lm_status lm_fuse_run(lm_step *step, lm_batch *batch, lm_error *err) {
  return lm_fuse_batch((const lm_fuse *)step, NULL, batch, err);
}
