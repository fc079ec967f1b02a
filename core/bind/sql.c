/* lm.core.sql: read-only SQL over a store's tables. */
#include "bind/cell.h"

#include "sql/engine.h"
#include "sql/formula.h"
#include "sql/functions.h"
#include "sql/operators.h"
#include "sql/parcel.h"
#include "sql/places.h"
#include "sql/reals.h"
#include "sql/scalars.h"
#include "sql/template.h"
#include "sql/value.h"

#define ENGINE_CLASS "lm.engine"

typedef struct {
  lua_State *L;
  lua_Hook hook;
} caller;

/* Ctrl-C sets a hook, which cannot run before C returns. */
static bool has_new_hook(void *context) {
  const caller *from = context;
  return lua_gethook(from->L) != from->hook;
}

static lm_engine *check_engine(lua_State *L) {
  return lm_check_object(L, 1, ENGINE_CLASS);
}

/* engine:mount(place, alias?) */
static int engine_mount(lua_State *L) {
  const char *place = luaL_checkstring(L, 2), *alias = luaL_optstring(L, 3, NULL);
  lm_error err;
  lm_check(L, lm_engine_mount(check_engine(L), place, alias, &err), &err);
  return 0;
}

/* engine:execute(sql, batch?) */
static int engine_execute(lua_State *L) {
  lm_batch *rows = lua_isnoneornil(L, 3) ? NULL : lm_check_batch(L, 3);
  lm_error err;
  lm_check(L, lm_engine_execute(check_engine(L), luaL_checkstring(L, 2), rows, &err), &err);
  return 0;
}

/* engine:prepare(sql) -> names, declared types */
static int engine_prepare(lua_State *L) {
  lm_engine *engine = check_engine(L);
  lm_error err;
  lm_check(L, lm_engine_prepare(engine, luaL_checkstring(L, 2), &err), &err);
  lua_newtable(L);
  lua_newtable(L);
  for (int i = 0; i < sqlite3_column_count(engine->statement); i++) {
    lua_pushstring(L, lm_check_memory(L, (char *)sqlite3_column_name(engine->statement, i)));
    lua_rawseti(L, -3, i + 1);
    lua_pushstring(L, sqlite3_column_decltype(engine->statement, i));
    lua_rawseti(L, -2, i + 1);
  }
  return 2;
}

/* engine:fetch(types, most) -> batch | nil */
static int engine_fetch(lua_State *L) {
  lm_engine *engine = check_engine(L);
  if (!engine->statement)
    return 0;
  lm_batch *batch = lm_push_batch(L, lm_check_size(L, 3));
  int width = sqlite3_column_count(engine->statement);
  lm_type *types =
      lm_check_memory(L, lm_alloc(lm_batch_arena(batch), (size_t)width + 1, sizeof *types));
  for (int i = 0; i < width; i++, lua_pop(L, 1)) {
    lua_geti(L, 2, i + 1);
    types[i] = lm_check_type(L, lua_gettop(L));
  }
  lm_error err;
  engine->context = &(caller){L, lua_gethook(L)};
  engine->interrupted = has_new_hook;
  lm_status status = lm_engine_fetch(engine, types, batch, &err);
  engine->interrupted = NULL;
  lm_check(L, status, &err);
  return batch->rows > 0;
}

/* engine:check_time() */
static int engine_check_time(lua_State *L) {
  lm_error err;
  lm_check(L, lm_time_limit_check(&check_engine(L)->limit, &err), &err);
  return 0;
}

/* open(store, seconds?) -> engine */
static int open_engine(lua_State *L) {
  static const luaL_Reg methods[] = {{"mount", engine_mount},           {"execute", engine_execute},
                                     {"prepare", engine_prepare},       {"fetch", engine_fetch},
                                     {"check_time", engine_check_time}, {NULL, NULL}};
  lm_database *store = lm_check_object(L, 1, LM_DATABASE_CLASS);
  double seconds = luaL_optnumber(L, 2, 0);
  lm_engine **owner = (lm_engine **)lm_push_owner(L, ENGINE_CLASS, methods);
  lm_error err;
  lm_check(L, lm_engine_open(store, seconds, owner, &err), &err);
  return 1;
}

/* declared(type, zone) -> text */
static int declared(lua_State *L) {
  lm_type type = lm_check_type(L, 1);
  const char *zone = luaL_checkstring(L, 2);
  sqlite3_str *sql = sqlite3_str_new(NULL);
  lm_sql_declare(sql, type, zone);
  char *text = lm_check_memory(L, sqlite3_str_finish(sql));
  lua_pushstring(L, text);
  sqlite3_free(text);
  return 1;
}

static void check_input(lua_State *L, int at, lm_step *step, lm_formula_input *input) {
  input->slot = lm_check_slot(L, lm_field(L, at, "slot"), step);
  input->name = lm_check_text(L, lm_field(L, at, "name"), step).text;
  input->type = lm_check_type(L, lm_field(L, at, "type"));
  int zone = lm_field(L, at, "declared_in");
  input->zone = lua_isnil(L, zone) ? NULL : lm_check_text(L, zone, step).text;
}

/* Pushes a step for the statement at 1 and the inputs at 2. It keeps the time limit of the engine
 * at inputs.timed_by, if there is one. */
static lm_formula *push_formula(lua_State *L, lm_step_run *run) {
  lua_settop(L, 4);
  lm_formula *formula = lm_push_step_spelling(L, sizeof *formula, run, LM_SPELL_NAMED);
  formula->sql = lm_check_text(L, 1, &formula->step).text;
  formula->count = (size_t)luaL_len(L, 2);
  formula->inputs = lm_step_alloc(L, &formula->step, formula->count, sizeof *formula->inputs);
  for (size_t i = 0; i < formula->count; i++, lua_settop(L, 5)) {
    lua_geti(L, 2, (lua_Integer)i + 1);
    check_input(L, 6, &formula->step, &formula->inputs[i]);
  }
  int timed_by = lm_field(L, 2, "timed_by");
  if (!lua_isnil(L, timed_by))
    formula->limit = ((const lm_engine *)lm_check_object(L, timed_by, ENGINE_CLASS))->limit;
  lua_settop(L, 5);
  lm_error err;
  lm_check(L, lm_formula_open(formula, &err), &err);
  return formula;
}

/* formula(sql, inputs, type, place?) -> step */
static int new_formula(lua_State *L) {
  lm_formula *formula = push_formula(L, lm_formula_run);
  formula->step.is_cellwise = true;
  formula->type = lm_check_type(L, 3);
  formula->place = lua_isnil(L, 4) ? 0 : lm_check_size(L, 4);
  return 1;
}

/* expansion(sql, inputs) -> step */
static int new_expansion(lua_State *L) {
  push_formula(L, lm_expansion_run)->type = LM_TEXT;
  return 1;
}

/* arithmetic(operator, left, right) -> step */
static int new_arithmetic(lua_State *L) {
  static const char *const names[] = {"+", "-", "*", "/", "%", "abs", NULL};
  static lm_decimal_operator *const operators[] = {lm_decimal_add,      lm_decimal_subtract,
                                                   lm_decimal_multiply, lm_sql_divide,
                                                   lm_sql_remainder,    lm_left_size};
  static lm_units_operator *const on_all[] = {lm_units_add,       lm_units_subtract,
                                              lm_units_multiply,  lm_units_divide_exactly,
                                              lm_units_remainder, lm_left_sizes};
  static lm_figures_operator *const on_figures[] = {
      lm_figures_add, lm_figures_subtract, lm_figures_multiply, NULL, NULL, lm_left_figures};
  lm_arithmetic *arithmetic =
      lm_push_step_spelling(L, sizeof *arithmetic, lm_arithmetic_run, LM_SPELL_NONE);
  int chosen = luaL_checkoption(L, 1, NULL, names);
  arithmetic->operate = operators[chosen];
  arithmetic->operate_on_all = on_all[chosen];
  arithmetic->operate_on_figures = on_figures[chosen];
  arithmetic->left = lm_check_slot(L, 2, &arithmetic->step);
  arithmetic->right = lm_check_slot(L, 3, &arithmetic->step);
  return 1;
}

/* rounded_quotient(rounding, left, right, places) -> step */
static int new_rounded_quotient(lua_State *L) {
  static const char *const names[] = {"round", "floor", "ceiling", "trunc", NULL};
  static const lm_rounding roundings[] = {LM_HALF_UP, LM_FLOOR, LM_CEILING, LM_DOWN};
  lua_Integer places = luaL_checkinteger(L, 4);
  luaL_argcheck(L, places >= -LM_MAX_DIGITS && places <= LM_MAX_DIGITS, 4, "too many places");
  lm_arithmetic *arithmetic =
      lm_push_step_spelling(L, sizeof *arithmetic, lm_arithmetic_run, LM_SPELL_NONE);
  arithmetic->operate = lm_sql_divide;
  arithmetic->rounds = true;
  arithmetic->rounding = roundings[luaL_checkoption(L, 1, NULL, names)];
  arithmetic->left = lm_check_slot(L, 2, &arithmetic->step);
  arithmetic->right = lm_check_slot(L, 3, &arithmetic->step);
  arithmetic->places = (int)places;
  return 1;
}

/* scalar(name, slots, emptiness?) -> step */
static int new_scalar(lua_State *L) {
  static const char *const emptinesses[] = {"fails", "null", "marked", NULL};
  const char *name = luaL_checkstring(L, 1);
  lm_emptiness emptiness = (lm_emptiness)luaL_checkoption(L, 3, "fails", emptinesses);
  lm_scalar *scalar = lm_push_step_spelling(L, sizeof *scalar, lm_scalar_run, LM_SPELL_NAMED);
  scalar->step.is_cellwise = true;
  scalar->emptiness = emptiness;
  scalar->slots = lm_check_slots(L, 2, &scalar->step);
  const lm_scalar_function *function = lm_scalar_functions;
  while (function->name && strcmp(function->name, name) != 0)
    function++;
  luaL_argcheck(L, function->name && function->count == scalar->slots.count, 1, "no such function");
  scalar->function = function;
  return 1;
}

/* template({ start = text, { filling, places?, width?, padding?, after }, ... }, slots) -> step */
static int new_template(lua_State *L) {
  static const char *const fillings[] = {"text", "number", "json", NULL};
  lua_settop(L, 2);
  lm_template *self = lm_push_step_spelling(L, sizeof *self, lm_template_run, LM_SPELL_NAMED);
  self->step.is_cellwise = true;
  lm_slots slots = lm_check_slots(L, 2, &self->step);
  self->start = lm_check_text(L, lm_field(L, 1, "start"), &self->step);
  self->blanks = lm_step_alloc(L, &self->step, slots.count, sizeof *self->blanks);
  for (lua_settop(L, 3); self->count < slots.count; self->count++, lua_settop(L, 3)) {
    lm_blank *blank = &self->blanks[self->count];
    lua_geti(L, 1, (lua_Integer)self->count + 1);
    blank->slot = slots.at[self->count];
    blank->filling = (lm_filling)luaL_checkoption(L, lm_field(L, 4, "filling"), NULL, fillings);
    blank->places = (size_t)luaL_optinteger(L, lm_field(L, 4, "places"), 0);
    blank->width = (size_t)luaL_optinteger(L, lm_field(L, 4, "width"), 0);
    blank->padding = *luaL_optstring(L, lm_field(L, 4, "padding"), " ");
    blank->after = lm_check_text(L, lm_field(L, 4, "after"), &self->step);
  }
  return 1;
}

/* real(name, slots, takes_float, gives_float) -> step */
static int new_real(lua_State *L) {
  lua_settop(L, 4);
  lm_real *real = lm_push_step_spelling(L, sizeof *real, lm_real_run, LM_SPELL_FIGURES);
  real->step.is_cellwise = true;
  real->slots = lm_check_slots(L, 2, &real->step);
  real->function = lm_real_function_named(luaL_checkstring(L, 1), real->slots.count);
  luaL_argcheck(L, real->function, 1, "no such function");
  for (size_t i = 0; i < real->slots.count; i++, lua_pop(L, 1)) {
    lua_geti(L, 3, (lua_Integer)i + 1);
    real->takes_float[i] = lua_toboolean(L, -1);
  }
  real->gives_float = lua_toboolean(L, 4);
  return 1;
}

/* places(chunks, slot) -> step */
static int new_places(lua_State *L) {
  lm_batch *chunks = lm_check_batch(L, 1);
  luaL_argcheck(
      L, chunks->width == LM_CHUNKS_WIDTH && chunks->columns[LM_CHUNKS_NAME].type == LM_BYTES, 1,
      "not a list of chunks");
  lm_places *places = lm_push_step_spelling(L, sizeof *places, lm_places_run, LM_SPELL_NAMED);
  places->step.uses = lm_retain(chunks);
  places->slot = lm_check_slot(L, 2, &places->step);
  return 1;
}

/* wrap(key, slots) -> step */
static int new_wrap(lua_State *L) {
  lm_wrap *wrap = lm_push_step_spelling(L, sizeof *wrap, lm_wrap_run, LM_SPELL_NAMED);
  wrap->key = lm_check_slot(L, 1, &wrap->step);
  wrap->slots = lm_check_slots(L, 2, &wrap->step);
  return 1;
}

/* unwrap(slot, types) -> step */
static int new_unwrap(lua_State *L) {
  lm_unwrap *unwrap = lm_push_step_spelling(L, sizeof *unwrap, lm_unwrap_run, LM_SPELL_NAMED);
  unwrap->slot = lm_check_slot(L, 1, &unwrap->step);
  unwrap->count = (size_t)luaL_len(L, 2);
  unwrap->types = lm_step_alloc(L, &unwrap->step, unwrap->count, sizeof *unwrap->types);
  for (size_t i = 0; i < unwrap->count; i++, lua_pop(L, 1)) {
    lua_geti(L, 2, (lua_Integer)i + 1);
    unwrap->types[i] = lm_check_type(L, lua_gettop(L));
  }
  return 1;
}

/* choice(test, slot, otherwise, type) -> step */
static int new_choice(lua_State *L) {
  lm_type type = lm_check_type(L, 4);
  lm_choice *choice = lm_push_step_spelling(L, sizeof *choice, lm_choice_run, LM_SPELL_NONE);
  choice->step.is_cellwise = true;
  choice->type = type;
  choice->test = lm_check_slot(L, 1, &choice->step);
  choice->slots[0] = lm_check_slot(L, 2, &choice->step);
  choice->slots[1] = lm_check_slot(L, 3, &choice->step);
  return 1;
}

/* time_of_day(slot, size, zone?) -> step */
static int new_time_of_day(lua_State *L) {
  const lm_zone *zone = lm_check_zone(L, 3);
  size_t size = lm_check_size(L, 2);
  luaL_argcheck(L, size && size <= strlen("HH:MM:SS"), 2, "no such part");
  lm_time_of_day *self = lm_push_map(L, sizeof *self, LM_TEXT, lm_time_of_day_cell);
  self->zone = zone;
  self->size = size;
  return 1;
}

/* like(slot, text, at_start, at_end) -> step */
static int new_like(lua_State *L) {
  lua_settop(L, 4);
  lm_like *like = lm_push_map(L, sizeof *like, LM_BOOLEAN, lm_like_cell);
  like->map.step.is_cellwise = true;
  like->text = lm_check_text(L, 2, &like->map.step);
  luaL_argcheck(L, like->text.size, 2, "no text");
  like->at_start = lua_toboolean(L, 3);
  like->at_end = lua_toboolean(L, 4);
  return 1;
}

int luaopen_lm_core_sql(lua_State *L) {
  static const luaL_Reg functions[] = {{"open", open_engine},
                                       {"declared", declared},
                                       {"formula", new_formula},
                                       {"expansion", new_expansion},
                                       {"arithmetic", new_arithmetic},
                                       {"like", new_like},
                                       {"choice", new_choice},
                                       {"scalar", new_scalar},
                                       {"template", new_template},
                                       {"real", new_real},
                                       {"places", new_places},
                                       {"wrap", new_wrap},
                                       {"unwrap", new_unwrap},
                                       {"time_of_day", new_time_of_day},
                                       {"rounded_quotient", new_rounded_quotient},
                                       {NULL, NULL}};
  luaL_newlib(L, functions);
  return 1;
}
