/* Takes one group through its columns: first a column's rules, then any decision on it. */
#include "fuse/rules.h"

bool lm_court_open(lm_court *court, const lm_fuse *fuse, lm_advisor *advisor, lm_arena *arena) {
  lm_buffer empty = {.arena = arena};
  *court = (lm_court){.advisor = advisor, .arena = arena, .decided.all = fuse->decisions};
  court->rows = court->votes = court->entries = court->choices = empty;
  court->won = lm_alloc_zeros(arena, fuse->column_count, sizeof *court->won);
  return court->won != NULL;
}

/* The first row of the decided source, or else with the decided value; or LM_NO_ROW. */
static uint32_t credited(lm_group group, size_t column, lm_ruling ruling) {
  lm_column from = lm_group_column(group, column);
  for (uint32_t row = group.first; row < group.end; row++)
    if (from.cells[row].size &&
        (ruling.value.size ? lm_same(from.type, from.cells[row], ruling.value)
                           : lm_same_text(ruling.source, lm_group_source(group, row))))
      return row;
  return LM_NO_ROW;
}

static lm_status overrule(lm_court *court, lm_group group, size_t column, lm_outcome outcome,
                          lm_error *err) {
  lm_column from = lm_group_column(group, column);
  court->entries.size = 0;
  lm_group_list(group, column, &court->entries);
  lm_disputed cell = {group.fuse->columns[column].name, from.type, group.fuse->zone,
                      lm_text_since(&court->entries, 0)};
  lm_ruling ruling;
  if (court->entries.failed || !lm_decisions_rule(court->decided, cell, court->arena, &ruling))
    return lm_no_memory(err);
  if (!ruling.holds)
    return LM_OK;
  uint32_t row = credited(group, column, ruling);
  outcome.columns[column][outcome.row] = row == LM_NO_ROW ? ruling.value : from.cells[row];
  outcome.disputes[column] = false;
  court->won[column] = row == LM_NO_ROW ? court->won[column] : row;
  return LM_OK;
}

/* Notes a winner other than the first row that has a value. */
static void note_choice(lm_court *court, lm_group group, size_t column) {
  const lm_cell *cells = lm_group_column(group, column).cells;
  uint32_t first = group.first, won = court->won[column];
  while (first < group.end && !cells[first].size)
    first++;
  char *room = won == first || first == group.end
                   ? NULL
                   : lm_buffer_room(&court->choices, (size_t)2 * LM_VARINT_MAX);
  if (room)
    lm_buffer_keep(&court->choices,
                   lm_put_varint(lm_put_varint(room, (uint32_t)column + 1), won - group.first + 1));
}

static lm_status apply_rules(lm_court *court, lm_group group, size_t column, lm_outcome outcome,
                             lm_error *err) {
  bool differ = outcome.disputes[column], agree = true;
  LM_TRY(lm_rules_choose(court, group, column, differ, err));
  if (court->won[column] != LM_NO_ROW)
    outcome.columns[column][outcome.row] = lm_group_column(group, column).cells[court->won[column]];
  if (differ)
    LM_TRY(lm_rules_agree(court, group, column, &agree, err));
  outcome.disputes[column] = !agree;
  return LM_OK;
}

lm_status lm_court_hear(lm_court *court, lm_group group, lm_outcome outcome, lm_error *err) {
  const lm_fuse *fuse = group.fuse;
  if (group.end - group.first == 1)
    return LM_OK;
  bool decided = fuse->decisions &&
                 lm_decisions_find(&court->decided, group.in[LM_FUSE_KEY].cells[group.first]);
  for (size_t i = 0; i < (decided ? fuse->column_count : fuse->ruled_count); i++) {
    size_t column = fuse->order.at[i];
    const lm_fused_column *rules = &fuse->columns[column];
    bool ruled = rules->is_ruled &&
                 (outcome.disputes[column] || rules->is_followed || rules->pick == LM_PICK_FOLLOW);
    if (ruled)
      LM_TRY(apply_rules(court, group, column, outcome, err));
    if (decided && !rules->is_key && lm_decisions_concern(court->decided, rules->name))
      LM_TRY(overrule(court, group, column, outcome, err));
    if (ruled)
      note_choice(court, group, column);
  }
  return LM_OK;
}
