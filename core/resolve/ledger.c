#include "resolve/ledger.h"

#include "resolve/exact.h"

#include <math.h>
#include <stdio.h>

static const char ASSERTED[LM_SLACK * 2] = "assert-same";

static const size_t AHEAD = 8;

lm_status lm_recall_run(lm_step *step, lm_batch *batch, lm_error *err) {
  lm_resolution *resolution = step->uses;
  const lm_party *party = ((const lm_ledger_step *)step)->party;
  uint32_t from = party->first;
  for (size_t i = 0; i < batch->rows; i++) {
    lm_cell key = batch->columns[LM_LEDGER_KEY].cells[i];
    int64_t id = batch->columns[LM_LEDGER_ENTITY].cells[i].number;
    if (id < 1 || id > resolution->last_id)
      return lm_fail(err, LM_EIO, "the store holds an entity id that was never given");
    uint32_t row = lm_roster_find(&resolution->roster, party, key, &from);
    if (row != LM_NO_ROW)
      resolution->ids[row] = id;
  }
  return LM_OK;
}

/* A row's link, the identity at its other end, and that identity's text lie far apart. */
LM_FETCHES void fetch_links(const lm_resolution *resolution, size_t row, size_t end) {
  const lm_member *members = resolution->groups.members;
  const char *const *identities = resolution->roster.identities;
  if (row + AHEAD * 3 >= end)
    return;
  uint32_t near = (uint32_t)(row + AHEAD), far = near + AHEAD;
  __builtin_prefetch(members[far + AHEAD].link);
  if (members[far].link)
    __builtin_prefetch(&identities[lm_other_row(members[far].link, far)]);
  if (members[near].link)
    __builtin_prefetch(identities[lm_other_row(members[near].link, near)]);
}

/* The cells from LM_LEDGER_RULE to LM_LEDGER_SHARES. */
static void describe_link(const lm_resolution *resolution, uint32_t row, lm_cell *cells) {
  const lm_pair *link = resolution->groups.members[row].link;
  if (!link)
    return;
  uint32_t other = lm_other_row(link, row);
  cells[LM_LEDGER_RULE] = link->rule ? link->rule->id : lm_text(ASSERTED, strlen(ASSERTED));
  cells[LM_LEDGER_OTHER_SOURCE] = lm_party_of(&resolution->roster, other)->name;
  cells[LM_LEDGER_OTHER] = lm_roster_identity(&resolution->roster, other);
  if (link->rule && link->shares) {
    cells[LM_LEDGER_PROBABILITY] = lm_number(lroundf(link->probability * 1e4F));
    cells[LM_LEDGER_COLUMNS] = link->rule->columns;
    cells[LM_LEDGER_SHARES] =
        lm_text((const char *)link->shares, link->rule->width * sizeof(int16_t));
  }
}

/* A link whose score has merely moved still holds. */
static bool still_holds(const lm_resolution *resolution, uint32_t row, const lm_column *stored,
                        size_t at) {
  lm_cell cells[LM_LEDGER_WIDTH] = {0};
  describe_link(resolution, row, cells);
  for (size_t slot = LM_LEDGER_RULE; slot <= LM_LEDGER_OTHER; slot++)
    if (!lm_same_text(cells[slot], stored[slot].cells[at]))
      return false;
  return stored[LM_LEDGER_ENTITY].cells[at].number == resolution->ids[row];
}

lm_status lm_supersede_run(lm_step *step, lm_batch *batch, lm_error *err) {
  lm_resolution *resolution = step->uses;
  const lm_party *party = ((const lm_ledger_step *)step)->party;
  uint32_t *ended = lm_alloc(lm_batch_arena(batch), batch->rows, sizeof *ended);
  if (!ended)
    return lm_no_memory(err);
  uint32_t from = party->first, count = 0;
  for (uint32_t i = 0; i < batch->rows; i++) {
    lm_cell key = batch->columns[LM_LEDGER_KEY].cells[i];
    uint32_t row = lm_roster_find(&resolution->roster, party, key, &from);
    fetch_links(resolution, from, party->end);
    if (row != LM_NO_ROW && resolution->since && still_holds(resolution, row, batch->columns, i))
      resolution->since[row] = batch->columns[LM_LEDGER_SINCE].cells[i].number;
    else
      ended[count++] = i;
  }
  return lm_batch_take(batch, ended, count, err);
}

static void append_candidate(const lm_roster *roster, const lm_pair *pair, uint32_t candidate,
                             lm_buffer *text) {
  lm_cell identity = lm_roster_identity(roster, candidate);
  lm_append_string(text, lm_party_of(roster, candidate)->name.text);
  lm_append_string(text, ":");
  lm_append(text, identity.text, identity.size);
  if (pair->shares) {
    char chance[32];
    (void)snprintf(chance, sizeof chance, " (%ld%%)", lroundf(pair->probability * 100));
    lm_append_string(text, chance);
  }
}

/* "t_erp:E2 (50%), t_erp:E3 (50%)" */
static lm_cell list_candidates(const lm_resolution *resolution, uint32_t row, lm_buffer *text) {
  uint32_t listed[LM_LISTED];
  size_t count = 0, start = text->size;
  for (const lm_doubt *doubt = resolution->doubts[row]; doubt; doubt = doubt->next) {
    uint32_t candidate = lm_other_row(doubt->pair, row);
    size_t at = 0;
    while (at < count && listed[at] != candidate)
      at++;
    if (at < count)
      continue;
    lm_append_string(text, count ? ", " : "");
    append_candidate(&resolution->roster, doubt->pair, listed[count++] = candidate, text);
    if (count == LM_LISTED)
      break;
  }
  /* A buffer that grows leaves its earlier bytes where they were. */
  return text->failed ? LM_NULL : lm_text(text->bytes + start, text->size - start);
}

static lm_type type_of(size_t slot) {
  if (slot == LM_LEDGER_ENTITY || slot == LM_LEDGER_SINCE || slot == LM_LEDGER_PROBABILITY)
    return LM_BIGINT;
  bool is_bytes = slot == LM_LEDGER_KEY || slot == LM_LEDGER_COLUMNS || slot == LM_LEDGER_SHARES;
  return is_bytes ? LM_BYTES : LM_TEXT;
}

lm_status lm_ledger_run(lm_step *step, lm_batch *batch, lm_error *err) {
  const lm_ledger_step *ledger = (const lm_ledger_step *)step;
  lm_resolution *resolution = step->uses;
  size_t end = ledger->party->end;
  uint32_t first =
      (uint32_t)lm_min(end, ledger->party->first + batch->sequence * ledger->batch_rows);
  lm_batch_restart(batch, lm_min(ledger->batch_rows, end - first));
  lm_cell *columns[LM_LEDGER_WIDTH];
  for (size_t slot = 0; slot < LM_LEDGER_WIDTH; slot++)
    if (!(columns[slot] = lm_batch_add(batch, type_of(slot))))
      return lm_no_memory(err);
  lm_buffer text = {.arena = lm_batch_arena(batch)};
  for (uint32_t i = 0, row = first; i < batch->rows; i++, row++) {
    fetch_links(resolution, row, end);
    int64_t since = resolution->since ? resolution->since[row] : 0;
    lm_cell cells[LM_LEDGER_WIDTH] = {
        [LM_LEDGER_KEY] = lm_roster_key(&resolution->roster, row),
        [LM_LEDGER_ENTITY] = lm_number(resolution->ids[row]),
        [LM_LEDGER_IDENTITY] = lm_roster_identity(&resolution->roster, row),
        [LM_LEDGER_SINCE] = lm_number(since ? since : ledger->now),
    };
    describe_link(resolution, row, cells);
    if (resolution->doubts && resolution->doubts[row]) {
      cells[LM_LEDGER_OPEN_RULE] = resolution->doubts[row]->pair->rule->id;
      cells[LM_LEDGER_CANDIDATES] = list_candidates(resolution, row, &text);
    }
    for (size_t slot = 0; slot < LM_LEDGER_WIDTH; slot++)
      columns[slot][i] = cells[slot];
  }
  return text.failed ? lm_no_memory(err) : lm_batch_hold(batch, resolution, err);
}
