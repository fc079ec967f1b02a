#include "change/describe.h"

#include "value/conflicts.h"
#include "value/print.h"

enum { OLD, NEW };

/* A pair of rows, either of which may be LM_NO_ROW, and the text that is being written of it. */
typedef struct {
  const lm_describe_changes *step;
  const lm_column *columns;
  uint32_t rows[2];
  lm_buffer text, scratch;
} pair;

/* Fills `sides` with the rows of each pair, and returns how many pairs there are. */
static size_t pair_up(const lm_describe_changes *self, const lm_batch *batch, uint32_t *sides[2]) {
  const lm_cell *keys = batch->columns[self->key].cells,
                *states = batch->columns[self->state].cells;
  size_t counts[2] = {0};
  for (uint32_t row = 0; row < batch->rows; row++) {
    bool side = states[row].number == 2;
    sides[side][counts[side]++] = row;
    if (row + 1 < batch->rows && lm_same_text(keys[row], keys[row + 1]))
      continue;
    for (side = counts[NEW] < counts[OLD]; counts[side] < counts[!side];)
      sides[side][counts[side]++] = LM_NO_ROW;
  }
  return counts[OLD];
}

static lm_cell cell_in(const pair *self, int side, size_t slot) {
  return self->rows[side] == LM_NO_ROW ? LM_NULL : self->columns[slot].cells[self->rows[side]];
}

static bool has_both(const pair *self) {
  return self->rows[OLD] != LM_NO_ROW && self->rows[NEW] != LM_NO_ROW;
}

static bool differs(const pair *self, size_t slot) {
  lm_cell old = cell_in(self, OLD, slot), new = cell_in(self, NEW, slot);
  return old.size && new.size ? !lm_same(self->columns[slot].type, old, new) : old.size != new.size;
}

static lm_cell key_of(pair *self) {
  lm_slots identity = self->step->identity;
  size_t start = self->text.size;
  for (size_t i = 0; i < identity.count; i++) {
    lm_append(&self->text, ",", i > 0);
    lm_print(&self->text, self->columns[identity.at[i]].type,
             cell_in(self, self->rows[NEW] == LM_NO_ROW ? OLD : NEW, identity.at[i]));
  }
  return self->text.size - start < identity.count ? LM_NULL : lm_text_since(&self->text, start);
}

static lm_cell kind_of(const pair *self) {
  static const char kinds[][LM_SLACK + 8] = {"changed", "added", "removed"};
  const char *kind = kinds[has_both(self) ? 0 : self->rows[OLD] == LM_NO_ROW ? 1 : 2];
  return lm_text(kind, strlen(kind));
}

static lm_cell differing(pair *self) {
  size_t start = self->text.size;
  for (size_t i = 0; has_both(self) && i < self->step->slots.count; i++)
    if (differs(self, self->step->slots.at[i]))
      lm_list_append(&self->text, LM_TEXT, self->step->names[i]);
  return lm_text_since(&self->text, start);
}

static void put_value(pair *self, lm_type type, lm_cell cell) {
  if (type == LM_CONFLICTS) {
    lm_print(&self->text, type, cell);
    return;
  }
  self->scratch.size = 0;
  lm_print(&self->scratch, type, cell);
  lm_print_json_text(&self->text, lm_text_since(&self->scratch, 0));
}

static lm_cell object_of(pair *self, int side) {
  if (self->rows[side] == LM_NO_ROW)
    return LM_NULL;
  size_t start = self->text.size;
  lm_append_string(&self->text, "{");
  for (size_t i = 0; i < self->step->slots.count; i++) {
    size_t slot = self->step->slots.at[i];
    if (has_both(self) && !differs(self, slot))
      continue;
    lm_append(&self->text, ", ", self->text.size > start + 1 ? 2 : 0);
    lm_print_json_text(&self->text, self->step->names[i]);
    lm_append_string(&self->text, ": ");
    put_value(self, self->columns[slot].type, cell_in(self, side, slot));
  }
  lm_append_string(&self->text, "}");
  return lm_text_since(&self->text, start);
}

static bool disputes(lm_cell conflicts, lm_cell name) {
  for (lm_conflict entry; lm_conflict_next(&conflicts, &entry);)
    if (lm_same_text(entry.column, name))
      return true;
  return false;
}

/* The columns that are in conflict on one side only. */
static lm_cell disputed_only(pair *self, int side) {
  size_t start = self->text.size, conflicts = self->step->conflicts;
  lm_cell own = conflicts == LM_NO_SLOT ? LM_NULL : cell_in(self, side, conflicts);
  for (size_t i = 0; own.size && i < self->step->slots.count; i++) {
    lm_cell name = self->step->names[i];
    if (disputes(own, name) && !disputes(cell_in(self, !side, conflicts), name))
      lm_list_append(&self->text, LM_TEXT, name);
  }
  return lm_text_since(&self->text, start);
}

static lm_status add_descriptions(pair *self, uint32_t *sides[2], lm_batch *batch, lm_error *err) {
  lm_cell *cells[LM_CHANGE_WIDTH];
  for (size_t slot = 0; slot < LM_CHANGE_WIDTH; slot++) {
    bool is_list = slot == LM_CHANGE_COLUMNS || slot >= LM_CHANGE_OPENED;
    if (!(cells[slot] = lm_batch_add(batch, is_list ? LM_LIST + LM_TEXT : LM_TEXT)))
      return lm_no_memory(err);
  }
  for (size_t row = 0; row < batch->rows; row++) {
    self->rows[OLD] = sides[OLD][row];
    self->rows[NEW] = sides[NEW][row];
    cells[LM_CHANGE_KEY][row] = key_of(self);
    cells[LM_CHANGE_KIND][row] = kind_of(self);
    cells[LM_CHANGE_COLUMNS][row] = differing(self);
    cells[LM_CHANGE_OLD][row] = object_of(self, OLD);
    cells[LM_CHANGE_NEW][row] = object_of(self, NEW);
    cells[LM_CHANGE_OPENED][row] = disputed_only(self, NEW);
    cells[LM_CHANGE_CLOSED][row] = disputed_only(self, OLD);
  }
  return self->text.failed || self->scratch.failed ? lm_no_memory(err) : LM_OK;
}

lm_status lm_describe_run(lm_step *step, lm_batch *batch, lm_error *err) {
  const lm_describe_changes *self = (const lm_describe_changes *)step;
  lm_arena *arena = lm_batch_arena(batch);
  uint32_t *sides[] = {lm_alloc(arena, batch->rows, sizeof(uint32_t)),
                       lm_alloc(arena, batch->rows, sizeof(uint32_t))};
  if (!sides[OLD] || !sides[NEW])
    return lm_no_memory(err);
  pair one = {.step = self, .text.arena = arena, .scratch.arena = arena};
  one.columns = lm_batch_restart(batch, pair_up(self, batch, sides));
  LM_TRY(add_descriptions(&one, sides, batch, err));
  for (int side = OLD; side <= NEW; side++)
    for (size_t i = 0; i < self->slots.count; i++)
      LM_TRY(lm_batch_gather(batch, one.columns[self->slots.at[i]], sides[side], err));
  return LM_OK;
}
