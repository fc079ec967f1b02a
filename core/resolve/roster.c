#include "resolve/roster.h"

#include <stdio.h>

enum { NAMED_ROWS = 5, SHOWN_BYTES = 200 };

lm_status lm_roster_prepare(lm_roster *roster, lm_error *err) {
  lm_arena *arena = &roster->memory;
  roster->identities = lm_alloc(arena, roster->rows, sizeof *roster->identities);
  roster->row_at = lm_alloc(arena, roster->rows, sizeof *roster->row_at);
  if (!roster->identities || !roster->row_at)
    return lm_no_memory(err);
  size_t most = 0;
  for (size_t i = 0; i < roster->party_count; i++)
    most = lm_max(most, roster->parties[i].end - roster->parties[i].first);
  for (lm_rule *rule = roster->rules; rule < roster->rules + roster->rule_count; rule++) {
    rule->lexicons = lm_alloc_zeros(arena, rule->width, sizeof *rule->lexicons);
    rule->values = lm_alloc(arena, roster->rows, rule->width * sizeof *rule->values);
    if (!rule->lexicons || !rule->values ||
        (!rule->columns.size && !lm_lexicon_expect(rule->lexicons, most + most / 4)))
      return lm_no_memory(err);
  }
  return LM_OK;
}

/* Names the rows from `first` on that have its key, or like it have none. */
static lm_status refuse(const lm_roster *roster, const lm_party *party, const lm_batch *batch,
                        size_t first, lm_error *err) {
  const lm_cell *keys = batch->columns[LM_ROSTER_KEY].cells;
  char rows[NAMED_ROWS * 24 + 40];
  size_t count = 0, size = 0;
  for (; first + count < batch->rows && lm_same_text(keys[first], keys[first + count]); count++)
    if (count < NAMED_ROWS)
      size += (size_t)snprintf(
          rows + size, sizeof rows - size, "%s%lld", count ? ", " : "",
          (long long)batch->columns[LM_ROSTER_POSITION].cells[first + count].number + 1);
  if (count > NAMED_ROWS)
    (void)snprintf(rows + size, sizeof rows - size, " and %zu more", count - NAMED_ROWS);
  const char *advice = "give each row a value of its own, or name another column in `identity`";
  lm_cell text = batch->columns[LM_ROSTER_IDENTITY].cells[first];
  if (!text.size)
    return lm_fail(err, LM_EINPUT, "%s: %s has no %s in row%s %s; %s", roster->entity.text,
                   party->name.text, party->identity.text, count > 1 ? "s" : "", rows, advice);
  size_t shown = lm_min(text.size, SHOWN_BYTES);
  while (shown < text.size && (text.text[shown] & 0xC0) == 0x80)
    shown--;
  return lm_fail(err, LM_EINPUT, "%s: %s has the %s \"%.*s\" in rows %s; %s", roster->entity.text,
                 party->name.text, party->identity.text, (int)shown, text.text, rows, advice);
}

static lm_status add_identities(lm_roster *roster, const lm_party *party, const lm_batch *batch,
                                lm_error *err) {
  const lm_cell *keys = batch->columns[LM_ROSTER_KEY].cells;
  const lm_cell *texts = batch->columns[LM_ROSTER_IDENTITY].cells;
  const lm_cell *positions = batch->columns[LM_ROSTER_POSITION].cells;
  for (uint32_t i = 0; i < batch->rows; i++) {
    if (!keys[i].size || (i + 1 < batch->rows && lm_same_text(keys[i], keys[i + 1])))
      return refuse(roster, party, batch, i, err);
    if (party->added + i >= party->end || (size_t)positions[i].number >= party->end - party->first)
      return lm_fail(err, LM_EIO, "%s has more rows than the store says", party->name.text);
    char *to =
        lm_reserve(&roster->memory, LM_VARINT_MAX + keys[i].size + LM_VARINT_MAX + texts[i].size);
    if (!to)
      return lm_no_memory(err);
    lm_commit(&roster->memory, lm_put_item(lm_put_item(to, false, keys[i]), false, texts[i]));
    roster->identities[party->added + i] = to;
    roster->row_at[party->first + positions[i].number] = party->added + i;
  }
  return LM_OK;
}

lm_status lm_roster_add(lm_roster *roster, lm_party *party, const lm_batch *batch, lm_error *err) {
  LM_TRY(add_identities(roster, party, batch, err));
  const lm_column *column = batch->columns + LM_ROSTER_VALUES;
  for (lm_rule *rule = roster->rules; rule < roster->rules + roster->rule_count; rule++)
    for (size_t i = 0; i < rule->width; i++, column++)
      if (!lm_lexicon_add(&rule->lexicons[i], column->cells, batch->rows,
                          rule->values + party->added * rule->width + i, rule->width))
        return lm_no_memory(err);
  party->added += (uint32_t)batch->rows;
  return LM_OK;
}

void lm_roster_free(lm_roster *roster) {
  for (size_t i = 0; i < roster->rule_count; i++)
    for (size_t at = 0; roster->rules[i].lexicons && at < roster->rules[i].width; at++)
      lm_lexicon_free(&roster->rules[i].lexicons[at]);
  lm_arena_free(&roster->memory);
}

uint32_t lm_roster_find(const lm_roster *roster, const lm_party *party, lm_cell key,
                        uint32_t *from) {
  uint32_t low = *from, high = party->end;
  /* The key is most often the very next. */
  for (uint32_t middle = low; low < high; middle = low + (high - low) / 2) {
    lm_cell own = lm_roster_key(roster, middle);
    int order = lm_compare_bytes(own.text, own.size, key.text, key.size);
    if (!order) {
      *from = middle + 1;
      return middle;
    }
    if (order < 0)
      low = middle + 1;
    else
      high = middle;
  }
  *from = low;
  return LM_NO_ROW;
}
