/* lm.core.resolve: links the rows of sources that share no key. */
#include "bind/bind.h"

#include "resolve/ledger.h"
#include "resolve/words.h"

#define RESOLVER "lm.resolver"
#define ENTITY_IDS "lm.entity_ids"

/* The resolution at 1, which must have been resolved already, or not yet. */
static lm_resolution *check_resolution(lua_State *L, bool resolved) {
  lm_resolution *resolution = lm_check_object(L, 1, RESOLVER);
  luaL_argcheck(L, resolved == (resolution->groups.members != NULL), 1, "called out of turn");
  return resolution;
}

static lm_party *check_party(lua_State *L, int index, const lm_resolution *resolution) {
  size_t number = lm_check_slot(L, index, NULL);
  luaL_argcheck(L, number < resolution->roster.party_count, index, "no such source");
  return &resolution->roster.parties[number];
}

static lm_cell copy_text(lua_State *L, int index, lm_arena *arena) {
  size_t size;
  const char *text = luaL_optlstring(L, index, "", &size);
  return lm_text(lm_check_memory(L, lm_arena_copy(arena, text, size)), size);
}

/* resolver:add(source, batch) */
static int resolver_add(lua_State *L) {
  lm_resolution *resolution = check_resolution(L, false);
  const lm_batch *batch = lm_check_batch(L, 3);
  size_t width = LM_ROSTER_VALUES;
  for (size_t i = 0; i < resolution->roster.rule_count; i++)
    width += resolution->roster.rules[i].width;
  luaL_argcheck(L, batch->width == width, 3, "wrong count of slots");
  lm_error err;
  lm_check(L, lm_roster_add(&resolution->roster, check_party(L, 2, resolution), batch, &err), &err);
  return 0;
}

/* The row of the source at `index` whose key follows it. */
static uint32_t find_row(lua_State *L, int index, lm_resolution *resolution) {
  const lm_party *party = check_party(L, index, resolution);
  luaL_argcheck(L, party->added == party->end, index, "its rows are not all added");
  uint32_t from = party->first;
  lm_cell key = copy_text(L, index + 1, &resolution->shared.arena);
  return lm_roster_find(&resolution->roster, party, key, &from);
}

/* resolver:assert(same, source, key, source, key) */
static int resolver_assert(lua_State *L) {
  lm_resolution *resolution = check_resolution(L, false);
  lm_pair pair = {.a = find_row(L, 3, resolution), .b = find_row(L, 5, resolution)};
  if (pair.a != LM_NO_ROW && pair.b != LM_NO_ROW)
    lm_append(lua_toboolean(L, 2) ? &resolution->same : &resolution->distinct, &pair, sizeof pair);
  return 0;
}

/* resolver:resolve() -> last id, open rows, joined */
static int resolver_resolve(lua_State *L) {
  lm_resolution *resolution = check_resolution(L, false);
  lm_error err;
  lm_check(L, lm_resolve(resolution, &err), &err);
  lua_pushinteger(L, resolution->last_id);
  lua_pushinteger(L, (lua_Integer)resolution->open_rows);
  lua_newtable(L);
  for (size_t i = 0; i <= resolution->roster.rule_count; i++) {
    lua_pushinteger(L, (lua_Integer)resolution->joined[i]);
    lua_seti(L, -2, (lua_Integer)i);
  }
  return 3;
}

/* All that fusion needs of a resolution, so that the rest can go first. */
typedef struct {
  lm_shared shared;
  size_t count, given;
  int64_t at[];
} entity_ids;

/* ids:add(batch) */
static int ids_add(lua_State *L) {
  entity_ids *ids = lm_check_object(L, 1, ENTITY_IDS);
  lm_batch *batch = lm_check_batch(L, 2);
  luaL_argcheck(L, batch->rows <= ids->count - ids->given, 2, "past the source's rows");
  lm_cell *cells = lm_check_memory(L, lm_batch_add(batch, LM_BIGINT));
  for (size_t i = 0; i < batch->rows; i++)
    cells[i] = lm_number(ids->at[ids->given++]);
  return 0;
}

/* resolver:ids(source) -> ids */
static int resolver_ids(lua_State *L) {
  static const luaL_Reg methods[] = {{"add", ids_add}, {NULL, NULL}};
  const lm_resolution *resolution = check_resolution(L, true);
  const lm_party *party = check_party(L, 2, resolution);
  size_t count = party->end - party->first;
  void **owner = lm_push_owner(L, ENTITY_IDS, methods);
  entity_ids *ids = *owner =
      lm_check_memory(L, lm_shared_new(sizeof *ids + count * sizeof *ids->at, NULL));
  ids->count = count;
  for (size_t i = 0; i < count; i++)
    ids->at[i] = resolution->ids[resolution->roster.row_at[party->first + i]];
  return 1;
}

static lm_ledger_step *push_ledger_step(lua_State *L, bool resolved, lm_step_run *run,
                                        size_t width) {
  lm_resolution *resolution = check_resolution(L, resolved);
  lm_ledger_step *ledger = lm_push_step(L, sizeof *ledger, run);
  ledger->step.uses = lm_retain(resolution);
  ledger->step.width = width;
  ledger->party = check_party(L, 2, resolution);
  return ledger;
}

/* resolver:recall(source) -> step */
static int resolver_recall(lua_State *L) {
  push_ledger_step(L, false, lm_recall_run, LM_LEDGER_ENTITY + 1);
  return 1;
}

/* resolver:supersede(source) -> step */
static int resolver_supersede(lua_State *L) {
  push_ledger_step(L, true, lm_supersede_run, LM_LEDGER_OTHER + 1);
  return 1;
}

/* resolver:ledger(source, now, rows) -> step */
static int resolver_ledger(lua_State *L) {
  lm_ledger_step *ledger = push_ledger_step(L, true, lm_ledger_run, 0);
  ledger->now = luaL_checkinteger(L, 3);
  ledger->batch_rows = lm_check_size(L, 4);
  return 1;
}

static void read_parties(lua_State *L, int list, lm_roster *roster, lm_arena *arena) {
  int top = lua_gettop(L);
  roster->party_count = (size_t)luaL_len(L, list);
  luaL_argcheck(L, roster->party_count <= LM_MAX_PARTIES, list, "too many sources");
  roster->parties = lm_check_memory(L, lm_alloc(arena, roster->party_count, sizeof(lm_party)));
  for (size_t i = 0; i < roster->party_count; i++, lua_settop(L, top)) {
    lm_party *party = &roster->parties[i];
    lua_geti(L, list, (lua_Integer)i + 1);
    party->name = copy_text(L, lm_field(L, top + 1, "name"), arena);
    party->identity = copy_text(L, lm_field(L, top + 1, "identity"), arena);
    party->first = party->added = (uint32_t)roster->rows;
    roster->rows += lm_check_size(L, lm_field(L, top + 1, "rows"));
    luaL_argcheck(L, roster->rows < INT32_MAX, list, "too many rows");
    party->end = (uint32_t)roster->rows;
  }
}

static void read_rules(lua_State *L, int list, lm_roster *roster, lm_arena *arena) {
  int top = lua_gettop(L);
  size_t count = (size_t)luaL_len(L, list);
  roster->rules = lm_check_memory(L, lm_alloc_zeros(arena, count, sizeof(lm_rule)));
  roster->rule_count = count;
  for (size_t i = 0; i < count; i++, lua_settop(L, top)) {
    lm_rule *rule = &roster->rules[i];
    lua_geti(L, list, (lua_Integer)i + 1);
    rule->id = copy_text(L, lm_field(L, top + 1, "id"), arena);
    rule->columns = copy_text(L, lm_field(L, top + 1, "columns"), arena);
    rule->width = rule->columns.size ? lm_check_size(L, lm_field(L, top + 1, "width")) : 1;
    rule->link = lua_tonumber(L, lm_field(L, top + 1, "link"));
    rule->review = lua_tonumber(L, lm_field(L, top + 1, "review"));
    luaL_argcheck(L, rule->width && rule->width <= LM_MAX_SIMILAR, list, "wrong count of columns");
  }
}

/* new(sources, rules, last_id, entity) -> resolver */
static int new_resolver(lua_State *L) {
  static const luaL_Reg methods[] = {{"add", resolver_add},       {"assert", resolver_assert},
                                     {"recall", resolver_recall}, {"resolve", resolver_resolve},
                                     {"ids", resolver_ids},       {"supersede", resolver_supersede},
                                     {"ledger", resolver_ledger}, {NULL, NULL}};
  lua_settop(L, 4);
  void **owner = lm_push_owner(L, RESOLVER, methods);
  lm_resolution *resolution = *owner = lm_check_memory(L, lm_resolution_new());
  read_parties(L, 1, &resolution->roster, &resolution->shared.arena);
  read_rules(L, 2, &resolution->roster, &resolution->shared.arena);
  resolution->roster.entity = copy_text(L, 4, &resolution->shared.arena);
  resolution->last_id = (int64_t)lm_check_size(L, 3);
  lm_error err;
  lm_check(L, lm_resolution_prepare(resolution, &err), &err);
  return 1;
}

/* number(batch, before) */
static int number(lua_State *L) {
  lm_batch *batch = lm_check_batch(L, 1);
  size_t before = lm_check_size(L, 2);
  lm_cell *positions = lm_check_memory(L, lm_batch_add(batch, LM_BIGINT));
  for (size_t i = 0; i < batch->rows; i++)
    positions[i] = lm_number((int64_t)(before + i));
  return 0;
}

/* words(slot) -> step */
static int new_words(lua_State *L) {
  lm_push_map(L, sizeof(lm_map), LM_TEXT, lm_words_cell);
  return 1;
}

int luaopen_lm_core_resolve(lua_State *L) {
  static const luaL_Reg functions[] = {
      {"new", new_resolver}, {"number", number}, {"words", new_words}, {NULL, NULL}};
  luaL_newlib(L, functions);
  return 1;
}
