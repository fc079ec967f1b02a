/* lm.core.call: users' functions, called on rows. */
#include "bind/caller.h"

#include <lualib.h>

static size_t optional_slot(lua_State *L, int table, const char *name, lm_step *step) {
  int index = lm_field(L, table, name);
  return lua_isnil(L, index) ? LM_NO_SLOT : lm_check_slot(L, index, step);
}

static int choice(lua_State *L, int table, const char *name, const char *const options[]) {
  return luaL_checkoption(L, lm_field(L, table, name), NULL, options);
}

/* Reads a list of types, in which false is LM_ANY_TYPE. */
static lm_type *check_types(lua_State *L, int index, lm_step *step, size_t *count) {
  luaL_checktype(L, index, LUA_TTABLE);
  *count = lua_rawlen(L, index);
  lm_type *types = lm_step_alloc(L, step, *count, sizeof *types);
  for (size_t i = 0; i < *count; i++) {
    lua_rawgeti(L, index, (lua_Integer)i + 1);
    types[i] = lua_toboolean(L, -1) ? lm_check_type(L, -1) : LM_ANY_TYPE;
    lua_pop(L, 1);
  }
  return types;
}

static void check_arguments(lua_State *L, int index, lm_call *call) {
  static const char *const passings[] = {"value", "list", "row", NULL};
  call->argument_count = lua_rawlen(L, index);
  call->arguments = lm_step_alloc(L, &call->step, call->argument_count, sizeof(lm_argument));
  for (size_t i = 0; i < call->argument_count; i++, lua_settop(L, index)) {
    lm_argument *argument = &call->arguments[i];
    lua_rawgeti(L, index, (lua_Integer)i + 1);
    argument->passing = (lm_passing)choice(L, index + 1, "passing", passings);
    argument->slots = lm_check_slots(L, lm_field(L, index + 1, "slots"), &call->step);
    argument->present = optional_slot(L, index + 1, "present", &call->step);
    luaL_argcheck(L, argument->passing != LM_PASS_VALUE || argument->slots.count == 1, 1,
                  "a value is one slot");
  }
}

/* new(plan) -> step */
static int new_call(lua_State *L) {
  static const char *const givings[] = {"value", "truth", "rows", NULL};
  luaL_checktype(L, 1, LUA_TTABLE);
  lua_settop(L, 1);
  lm_call *call = lm_push_step(L, sizeof *call, lm_call_run);
  lm_step *step = &call->step;
  step->close = lm_call_close;
  lm_step_counters(L, step, 2);
  check_arguments(L, lm_field(L, 1, "arguments"), call);
  call->subject = optional_slot(L, 1, "subject", step);
  call->giving = (lm_giving)choice(L, 1, "giving", givings);
  call->types = check_types(L, lm_field(L, 1, "types"), step, &call->type_count);
  call->zone = lm_check_zone(L, lm_field(L, 1, "zone"));
  call->label = lm_check_text(L, lm_field(L, 1, "label"), step).text;
  call->remembers = lm_flag(L, 1, "remembers") && call->subject != LM_NO_SLOT;
  if (lm_flag(L, 1, "recipe"))
    call->recipe = lm_check_text(L, lm_field(L, 1, "recipe"), step);
  lua_settop(L, 2);
  return 1;
}

/* run(step, callee, batch) */
static int run_here(lua_State *L) {
  lm_call *call = lm_check_object(L, 1, "lm.step");
  luaL_argcheck(L, call->step.run == lm_call_run && !call->recipe.size, 1, "not for this state");
  luaL_checktype(L, 2, LUA_TTABLE);
  lm_batch *batch = lm_check_batch(L, 3);
  luaL_argcheck(L, batch->width >= call->step.width, 3, "too few slots");
  lm_call_on_batch(L, 2, call, &call->seats[0], batch);
  return 0;
}

/* type(batch, slot) -> type | nil */
static int results_type(lua_State *L) {
  const lm_batch *batch = lm_check_batch(L, 1);
  lm_type type = lm_results_type(batch->columns[lm_check_batch_slot(L, 2, batch)], batch->rows);
  lua_pushstring(L, type == LM_ANY_TYPE ? NULL : lm_type_names[type]);
  return 1;
}

/* unify(first, types, zone?) -> step */
static int new_unify(lua_State *L) {
  lua_settop(L, 3);
  lm_unify *unify = lm_push_step(L, sizeof *unify, lm_unify_run);
  unify->step.width = unify->first = lm_check_slot(L, 1, NULL);
  unify->types = check_types(L, 2, &unify->step, &unify->count);
  unify->zone = lm_check_zone(L, 3);
  return 1;
}

typedef struct {
  lm_shared shared;
  lua_State *L;
} other_state;

static void close_other(void *object) {
  if (((other_state *)object)->L)
    lua_close(((other_state *)object)->L);
}

/* (chunk) -> string */
static int run_chunk(lua_State *L) {
  luaL_openlibs(L);
  if (luaL_dostring(L, lua_touserdata(L, 1)))
    lua_error(L);
  luaL_checkstring(L, -1);
  return 1;
}

/* elsewhere(chunk) -> string */
static int elsewhere(lua_State *L) {
  const char *chunk = luaL_checkstring(L, 1);
  void **owner = lm_push_owner(L, "lm.state", NULL);
  lua_toclose(L, -1);
  other_state *other = *owner = lm_check_memory(L, lm_shared_new(sizeof *other, close_other));
  other->L = lm_check_memory(L, luaL_newstate());
  lua_pushcfunction(other->L, run_chunk);
  lua_pushlightuserdata(other->L, (void *)chunk);
  lm_check_memory(L, lua_pcall(other->L, 1, 1, 0) == LUA_OK ? other : NULL);
  lua_pushlstring(L, lua_tostring(other->L, -1), lua_rawlen(other->L, -1));
  return 1;
}

int luaopen_lm_core_call(lua_State *L) {
  static const luaL_Reg functions[] = {{"new", new_call},        {"run", run_here},
                                       {"elsewhere", elsewhere}, {"type", results_type},
                                       {"unify", new_unify},     {NULL, NULL}};
  luaL_newlib(L, functions);
  return 1;
}
