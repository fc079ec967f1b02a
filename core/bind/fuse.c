/* lm.core.fuse: the steps that make and read fused rows. */
#include "bind/cell.h"

#include "fuse/cells.h"
#include "fuse/decisions.h"
#include "fuse/fuse.h"
#include "fuse/members.h"
#include "fuse/overrule.h"
#include "fuse/review.h"
#include "fuse/spell.h"
#include "value/conflicts.h"

static lm_cell optional_text(lua_State *L, int at, const char *name, lm_step *step) {
  return lm_flag(L, at, name) ? lm_check_text(L, lm_field(L, at, name), step) : LM_NULL;
}

static lm_batch *use_decisions(lua_State *L, int at, lm_step *step) {
  lm_batch *decisions = step->uses = lm_retain(lm_check_batch(L, at));
  luaL_argcheck(L, decisions->width == LM_DECIDED_WIDTH, 1, "not decisions");
  return decisions;
}

static void check_rule(lua_State *L, int at, lm_fuse *fuse, lm_fused_column *column) {
  static const char *const picks[] = {"first",  "majority", "longest",  "min", "max",
                                      "newest", "follow",   "function", NULL};
  column->is_ruled = true;
  column->is_followed = lm_flag(L, at, "is_followed");
  column->is_quiet = lm_flag(L, at, "is_quiet");
  column->asks_same = lm_flag(L, at, "same");
  column->ignored = lm_check_looseness(L, lm_field(L, at, "ignore"));
  column->tolerance = optional_text(L, at, "tolerance", &fuse->step);
  column->preferred = optional_text(L, at, "prefer", &fuse->step);
  column->pick = (lm_pick)luaL_checkoption(L, lm_field(L, at, "pick"), "first", picks);
  column->other = lm_flag(L, at, "other") ? lm_check_slot(L, lm_field(L, at, "other"), NULL) : 0;
  fuse->ruled_count++;
  fuse->has_followers |= column->pick == LM_PICK_FOLLOW;
}

static void check_column(lua_State *L, int at, lm_fuse *fuse, lm_fused_column *column) {
  luaL_checkstack(L, LUA_MINSTACK, NULL);
  column->name = lm_check_text(L, lm_field(L, at, "name"), &fuse->step);
  column->is_key = lm_flag(L, at, "is_key");
  column->one_spelling = lm_flag(L, at, "one_spelling");
  column->loose = lm_check_looseness(L, lm_field(L, at, "loose"));
  column->by_day = lm_flag(L, at, "by_day");
  if (lm_flag(L, at, "rule"))
    check_rule(L, lm_field(L, at, "rule"), fuse, column);
}

/* step { entity, sources, columns, order, zone?, decisions? } -> step */
static int new_fuse(lua_State *L) {
  luaL_checktype(L, 1, LUA_TTABLE);
  lua_settop(L, 1);
  lm_fuse *fuse = lm_push_step(L, sizeof *fuse, lm_fuse_run);
  fuse->entity = lm_check_text(L, lm_field(L, 1, "entity"), &fuse->step);
  fuse->sources = lm_check_texts(L, lm_field(L, 1, "sources"), &fuse->step, &fuse->source_count);
  fuse->zone = lm_check_zone(L, lm_field(L, 1, "zone"));
  fuse->order = lm_check_slots(L, lm_field(L, 1, "order"), &fuse->step);
  if (lm_flag(L, 1, "decisions"))
    fuse->decisions = use_decisions(L, lm_field(L, 1, "decisions"), &fuse->step);
  int columns = lm_field(L, 1, "columns");
  fuse->column_count = (size_t)luaL_len(L, columns);
  fuse->columns = lm_step_alloc(L, &fuse->step, fuse->column_count, sizeof *fuse->columns);
  fuse->step.width = LM_FUSE_COLUMNS + fuse->column_count;
  for (size_t i = 0; i < fuse->column_count; i++, lua_settop(L, columns)) {
    lua_geti(L, columns, (lua_Integer)i + 1);
    check_column(L, columns + 1, fuse, &fuse->columns[i]);
  }
  lua_settop(L, 2);
  return 1;
}

/* members(source, key, id, values, columns) -> step */
static int new_members(lua_State *L) {
  lua_settop(L, 5);
  lm_agreeing *own = lm_push_step_spelling(L, sizeof *own, lm_agreeing_run, LM_SPELL_NAMED);
  own->source = (uint32_t)lm_check_size(L, 1);
  own->key = lm_check_slot(L, 2, &own->step);
  own->id = lm_check_slot(L, 3, &own->step);
  own->values = lm_check_slots(L, 4, &own->step);
  own->columns = lm_check_slot_list(L, 5, &own->step.shared.arena);
  luaL_argcheck(L, own->columns.count == own->values.count, 5, "wrong count");
  return 1;
}

/* Puts each question to the function that is argument 3 of `run_advised`. */
typedef struct {
  lm_advisor advisor;
  lua_State *L;
  bool failed; /* The error is then on top of the stack. */
  lm_question question;
  lm_group group;
  size_t column;
  lm_rows rows;
} lua_advisor;

/* (function, advisor) -> answer */
static int put_question(lua_State *L) {
  const lua_advisor *asked = lua_touserdata(L, 2);
  lm_column from = lm_group_column(asked->group, asked->column);
  lua_settop(L, 1);
  lua_pushstring(L, asked->question == LM_ASK_SAME ? "same" : "pick");
  lua_pushinteger(L, (lua_Integer)asked->column + 1);
  lua_createtable(L, (int)asked->rows.count, 0);
  lua_createtable(L, (int)asked->rows.count, 0);
  for (size_t i = 0; i < asked->rows.count; i++) {
    lm_push_cell(L, from.type, from.cells[asked->rows.at[i]]);
    lua_rawseti(L, 4, (lua_Integer)i + 1);
    lm_push_cell(L, LM_TEXT, lm_group_source(asked->group, asked->rows.at[i]));
    lua_rawseti(L, 5, (lua_Integer)i + 1);
  }
  lua_call(L, 4, 1);
  luaL_argcheck(L, lm_check_size(L, 1) < asked->rows.count, 1, "no such answer");
  return 1;
}

static lm_status ask_lua(lm_advisor *advisor, lm_question question, lm_group group, size_t column,
                         lm_rows rows, size_t *answer) {
  lua_advisor *asked = (lua_advisor *)advisor;
  lua_State *L = asked->L;
  *asked = (lua_advisor){*advisor, L, false, question, group, column, rows};
  lua_pushcfunction(L, put_question);
  lua_pushvalue(L, 3);
  lua_pushlightuserdata(L, asked);
  asked->failed = lua_pcall(L, 2, 1, 0) != LUA_OK;
  if (asked->failed)
    return LM_EINPUT;
  *answer = (size_t)lua_tointeger(L, -1);
  lua_pop(L, 1);
  return LM_OK;
}

/* run_advised(step, batch, advise) */
static int run_advised(lua_State *L) {
  lm_step *step = lm_check_object(L, 1, "lm.step");
  lm_batch *batch = lm_check_batch(L, 2);
  luaL_argcheck(L, step->run == lm_fuse_run && batch->width >= step->width, 1, "does not fit");
  lua_advisor asked = {.advisor = {ask_lua}, .L = L};
  lm_error err;
  lm_status status = lm_fuse_batch((lm_fuse *)step, &asked.advisor, batch, &err);
  if (asked.failed)
    return lua_error(L);
  lm_check(L, status, &err);
  return 0;
}

/* overrule(decisions, id, listing, columns, zone?) -> step */
static int new_overrule(lua_State *L) {
  lua_settop(L, 5);
  lm_overrule *overrule = lm_push_step(L, sizeof *overrule, lm_overrule_run);
  use_decisions(L, 1, &overrule->step);
  overrule->id = lm_check_slot(L, 2, &overrule->step);
  overrule->listing = lm_check_slot(L, 3, &overrule->step);
  overrule->columns = lm_check_slots(L, 4, &overrule->step);
  overrule->zone = lm_check_zone(L, 5);
  return 1;
}

/* basis(column, { { src, value }, ... }) -> string */
static int basis(lua_State *L) {
  lm_arena *arena = lm_push_scratch(L);
  lm_buffer entries = {.arena = arena};
  for (lua_Integer i = 1; lua_geti(L, 2, i) != LUA_TNIL; i++, lua_settop(L, 3)) {
    int items[] = {1, lm_field(L, 4, "src"), lm_field(L, 4, "value")};
    for (size_t item = 0; item < 3; item++) {
      lm_cell cell = LM_NULL;
      bool kept = !lm_to_typed_cell(L, items[item], arena, NULL, LM_BYTES, &cell);
      entries.failed |= !kept;
      lm_list_append(&entries, LM_TEXT, kept ? cell : LM_NULL);
    }
  }
  lm_cell digest = LM_NULL;
  lm_check_memory(
      L, !entries.failed && lm_basis(arena, lm_text_since(&entries, 0), &digest) ? L : NULL);
  lm_push_cell(L, LM_TEXT, digest);
  return 1;
}

/* cells { id, key, conflicts, columns, sources, party?, zone? } -> step */
static int new_cells(lua_State *L) {
  luaL_checktype(L, 1, LUA_TTABLE);
  lua_settop(L, 1);
  lm_cells *cells = lm_push_step(L, sizeof *cells, lm_cells_run);
  cells->id = lm_check_slot(L, lm_field(L, 1, "id"), &cells->step);
  cells->key = lm_check_slot(L, lm_field(L, 1, "key"), &cells->step);
  cells->conflicts = lm_check_slot(L, lm_field(L, 1, "conflicts"), &cells->step);
  cells->sources = lm_check_texts(L, lm_field(L, 1, "sources"), &cells->step, &cells->source_count);
  cells->party = optional_text(L, 1, "party", &cells->step);
  cells->zone = lm_check_zone(L, lm_field(L, 1, "zone"));
  int columns = lm_field(L, 1, "columns");
  cells->column_count = (size_t)luaL_len(L, columns);
  cells->columns = lm_step_alloc(L, &cells->step, cells->column_count, sizeof *cells->columns);
  for (size_t i = 0; i < cells->column_count; i++, lua_settop(L, columns)) {
    lua_geti(L, columns, (lua_Integer)i + 1);
    cells->columns[i].name = lm_check_text(L, lm_field(L, columns + 1, "name"), &cells->step);
    cells->columns[i].type = lm_check_type(L, lm_field(L, columns + 1, "type"));
    cells->columns[i].by_day = lm_flag(L, columns + 1, "by_day");
  }
  lua_settop(L, 2);
  return 1;
}

/* as_text(slot) -> step */
static int new_as_text(lua_State *L) {
  lm_push_map(L, sizeof(lm_map), LM_TEXT, lm_spell_as_text);
  return 1;
}

/* tally(key, conflicts, names, matches) -> step */
static int new_tally(lua_State *L) {
  lm_tally *tally = lm_push_step(L, sizeof *tally, lm_tally_run);
  tally->key = lm_check_slot(L, 1, &tally->step);
  tally->conflicts = lm_check_slot(L, 2, &tally->step);
  tally->names = lm_check_texts(L, 3, &tally->step, &tally->name_count);
  tally->matches = lm_check_slots(L, 4, &tally->step);
  lm_step_counters(L, &tally->step,
                   LM_TALLY_COLUMNS + tally->name_count + 2 * tally->matches.count);
  return 1;
}

/* parties(conflicts, sources) -> step */
static int new_parties(lua_State *L) {
  lm_parties *parties = lm_push_step(L, sizeof *parties, lm_parties_run);
  parties->conflicts = lm_check_slot(L, 1, &parties->step);
  parties->sources = lm_check_texts(L, 2, &parties->step, &parties->source_count);
  return 1;
}

int luaopen_lm_core_fuse(lua_State *L) {
  static const luaL_Reg functions[] = {{"step", new_fuse},         {"run_advised", run_advised},
                                       {"overrule", new_overrule}, {"basis", basis},
                                       {"cells", new_cells},       {"as_text", new_as_text},
                                       {"tally", new_tally},       {"parties", new_parties},
                                       {"members", new_members},   {NULL, NULL}};
  luaL_newlib(L, functions);
  return 1;
}
