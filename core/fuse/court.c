/* Takes one group through its columns: first a column's rules, then any decision on it. */
#include "fuse/rules.h"

#include "fuse/decisions.h"
#include "value/convert.h"

bool lm_court_open(lm_court *court, const lm_fuse *fuse, lm_advisor *advisor, lm_arena *arena) {
  lm_buffer empty = {.arena = arena};
  *court = (lm_court){.advisor = advisor, .arena = arena, .decision = SIZE_MAX};
  court->rows = court->votes = court->entries = court->choices = empty;
  court->won = lm_alloc(arena, fuse->column_count, sizeof *court->won);
  return court->won != NULL;
}

/* Moves on to the group's decisions, and returns their end. */
static size_t find_decisions(lm_court *court, lm_group group) {
  const lm_batch *decisions = group.fuse->decisions;
  const lm_cell *keys = decisions->columns[LM_DECIDED_KEY].cells;
  lm_cell key = group.in[LM_FUSE_KEY].cells[group.first];
  if (court->decision == SIZE_MAX)
    court->decision = lm_decisions_seek(decisions, key);
  while (court->decision < decisions->rows && lm_compare(LM_BYTES, keys[court->decision], key) < 0)
    court->decision++;
  size_t end = court->decision;
  while (end < decisions->rows && lm_same_text(keys[end], key))
    end++;
  return end;
}

/* The row that gives the decided value wins, if there is one; that of `source` before any other. */
static void credit(lm_court *court, lm_group group, size_t column, lm_cell value, lm_cell source) {
  lm_column from = lm_group_column(group, column);
  for (uint32_t row = group.first; value.size && row < group.end; row++) {
    if (from.cells[row].size && lm_same(from.type, from.cells[row], value) &&
        (!source.size || lm_same_text(source, lm_group_source(group, row)))) {
      court->won[column] = row;
      return;
    }
  }
}

static lm_status overrule(lm_court *court, lm_group group, size_t column, size_t end,
                          lm_outcome outcome, lm_error *err) {
  const lm_column *decided = group.fuse->decisions->columns;
  for (size_t i = court->decision; i < end; i++) {
    if (decided[LM_DECIDED_COLUMN].cells[i].number != (int64_t)column + 1)
      continue;
    lm_cell basis, value = decided[LM_DECIDED_VALUE].cells[i];
    court->entries.size = 0;
    lm_group_list(group, column, &court->entries);
    if (court->entries.failed || !lm_basis(court->arena, lm_text_since(&court->entries, 0), &basis))
      return lm_no_memory(err);
    if (!lm_same_text(basis, decided[LM_DECIDED_BASIS].cells[i]))
      continue;
    lm_type type = lm_group_column(group, column).type;
    const char *unfit =
        value.size ? lm_convert(court->arena, group.fuse->zone, LM_TEXT, value, type, &value)
                   : NULL;
    if (unfit)
      return unfit == lm_out_of_memory ? lm_no_memory(err) : LM_OK;
    outcome.columns[column][outcome.row] = value;
    outcome.disputes[column] = false;
    credit(court, group, column, value, decided[LM_DECIDED_SOURCE].cells[i]);
    break;
  }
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
  size_t end = fuse->decisions ? find_decisions(court, group) : 0;
  bool decided = end > court->decision;
  for (size_t i = 0; i < (decided ? fuse->column_count : fuse->ruled_count); i++) {
    size_t column = fuse->order.at[i];
    const lm_fused_column *rules = &fuse->columns[column];
    bool ruled = rules->is_ruled &&
                 (outcome.disputes[column] || rules->is_followed || rules->pick == LM_PICK_FOLLOW);
    if (ruled)
      LM_TRY(apply_rules(court, group, column, outcome, err));
    if (decided && !rules->is_key)
      LM_TRY(overrule(court, group, column, end, outcome, err));
    if (ruled)
      note_choice(court, group, column);
  }
  return LM_OK;
}
