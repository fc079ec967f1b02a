/* lm.core.step: the steps that rearrange a batch, and the pipe that runs steps on all threads. */
#include "bind/cell.h"

#include "base/pool.h"
#include "store/chunk.h"
#include "table/pipe.h"
#include "table/shape.h"

#define STEP "lm.step"
#define PIPE "lm.pipe"

/* step:counts() -> integer... */
static int step_counts(lua_State *L) {
  lm_step *step = lm_check_object(L, 1, STEP);
  luaL_checkstack(L, (int)step->count_size, "too many counts");
  for (size_t i = 0; i < step->count_size; i++)
    lua_pushinteger(L, atomic_load(&step->counts[i]));
  return (int)step->count_size;
}

void *lm_check_step(lua_State *L, lm_step_run *run) {
  lm_step *step = lm_check_object(L, 1, STEP);
  luaL_argcheck(L, step->run == run, 1, "another kind of step");
  return step;
}

void *lm_push_step(lua_State *L, size_t size, lm_step_run *run) {
  static const luaL_Reg methods[] = {{"counts", step_counts}, {NULL, NULL}};
  void **owner = lm_push_owner(L, STEP, methods);
  return *owner = lm_check_memory(L, lm_step_new(size, run));
}

void *lm_push_step_spelling(lua_State *L, size_t size, lm_step_run *run, lm_spelling spelling) {
  lm_step *step = lm_push_step(L, size, run);
  step->spelling = spelling;
  return step;
}

void *lm_push_map(lua_State *L, size_t size, lm_type type, lm_map_cell *convert) {
  lm_map *map = lm_push_step_spelling(L, size, lm_map_run, LM_SPELL_NAMED);
  map->from = lm_check_slot(L, 1, &map->step);
  map->type = type;
  map->convert = convert;
  return map;
}

/* select(slots) -> step */
static int new_select(lua_State *L) {
  lm_select *select = lm_push_step_spelling(L, sizeof *select, lm_select_run, LM_SPELL_NONE);
  select->slots = lm_check_slots(L, 1, &select->step);
  return 1;
}

/* constant(type, value?, zone?) -> step | nil, reason */
static int new_constant(lua_State *L) {
  lua_settop(L, 3);
  lm_constant *constant =
      lm_push_step_spelling(L, sizeof *constant, lm_constant_run, LM_SPELL_NONE);
  constant->type = lm_check_type(L, 1);
  const char *reason = lm_to_typed_cell(L, 2, &constant->step.shared.arena, lm_check_zone(L, 3),
                                        constant->type, &constant->value);
  if (!reason)
    return 1;
  luaL_pushfail(L);
  lua_pushstring(L, reason);
  return 2;
}

/* cast(slot, type, zone?) -> step */
static int new_cast(lua_State *L) {
  const lm_zone *zone = lm_check_zone(L, 3);
  lm_cast *cast = lm_push_map(L, sizeof *cast, lm_check_type(L, 2), lm_cast_cell);
  cast->map.step.run = lm_cast_run;
  cast->map.step.spelling = LM_SPELL_FIGURES;
  cast->map.step.is_cellwise = true;
  cast->zone = zone;
  return 1;
}

/* settle(tag, drop) -> step */
static int new_settle(lua_State *L) {
  lua_settop(L, 2);
  lm_settle *settle = lm_push_step(L, sizeof *settle, lm_settle_run);
  settle->tag = luaL_checkinteger(L, 1);
  settle->drop = lua_toboolean(L, 2);
  lm_step_counters(L, &settle->step, 1);
  return 1;
}

/* concat(slots, type, separator) -> step */
static int new_concat(lua_State *L) {
  lm_concat *concat = lm_push_step_spelling(L, sizeof *concat, lm_concat_run, LM_SPELL_NAMED);
  concat->slots = lm_check_slots(L, 1, &concat->step);
  concat->type = lm_check_type(L, 2);
  concat->separator = lm_check_text(L, 3, &concat->step);
  return 1;
}

/* count() -> step */
static int new_count(lua_State *L) {
  lm_step_counters(L, lm_push_step_spelling(L, sizeof(lm_step), lm_count_run, LM_SPELL_NONE), 1);
  return 1;
}

/* encode(outlined?) -> step */
static int new_encode(lua_State *L) {
  bool outlined = lua_toboolean(L, 1);
  ((lm_encode *)lm_push_step(L, sizeof(lm_encode), lm_encode_run))->outlined = outlined;
  return 1;
}

/* shed() -> step */
static int new_shed(lua_State *L) {
  lm_push_step(L, sizeof(lm_step), lm_shed_run);
  return 1;
}

/* decode(columns?, names?) -> step */
static int new_decode(lua_State *L) {
  bool all = lua_isnoneornil(L, 1), names = lua_toboolean(L, 2);
  lm_decode *decode = lm_push_step(L, sizeof *decode, lm_decode_run);
  decode->all = all;
  decode->names = names;
  if (!all)
    decode->columns = lm_check_slot_list(L, 1, &decode->step.shared.arena);
  return 1;
}

/* pipe:has_room() -> boolean */
static int pipe_has_room(lua_State *L) {
  lua_pushboolean(L, lm_pipe_has_room(lm_check_object(L, 1, PIPE)));
  return 1;
}

/* pipe:push(batch), which closes the caller's handle */
static int pipe_push(lua_State *L) {
  lm_pipe *pipe = lm_check_object(L, 1, PIPE);
  luaL_argcheck(L, lm_pipe_has_room(pipe), 1, "the pipe is full");
  lm_pipe_push(pipe, lm_check_unspelled(L, 2));
  *(void **)lua_touserdata(L, 2) = NULL;
  return 0;
}

/* pipe:pop() -> batch | nil */
static int pipe_pop(lua_State *L) {
  lm_pipe *pipe = lm_check_object(L, 1, PIPE);
  lm_batch **owner = lm_push_batch_owner(L);
  lm_error err;
  lm_check(L, lm_pipe_pop(pipe, owner, &err), &err);
  return *owner != NULL;
}

/* pipe(steps, narrow?) -> pipe */
static int new_pipe(lua_State *L) {
  static const luaL_Reg methods[] = {
      {"has_room", pipe_has_room}, {"push", pipe_push}, {"pop", pipe_pop}, {NULL, NULL}};
  luaL_checktype(L, 1, LUA_TTABLE);
  size_t count = lua_rawlen(L, 1);
  bool narrow = lua_toboolean(L, 2);
  lm_step **steps = lua_newuserdatauv(L, count * sizeof(lm_step *), 0);
  for (size_t i = 0; i < count; i++) {
    lua_rawgeti(L, 1, (lua_Integer)i + 1);
    steps[i] = lm_check_object(L, -1, STEP);
    lua_pop(L, 1);
  }
  void **owner = lm_push_owner(L, PIPE, methods);
  *owner = lm_check_memory(L, lm_pipe_new(steps, count, narrow));
  return 1;
}

/* threads(count?) -> count */
static int threads(lua_State *L) {
  if (!lua_isnoneornil(L, 1))
    lm_pool_resize(lm_check_size(L, 1));
  lua_pushinteger(L, (lua_Integer)lm_pool_size());
  return 1;
}

int luaopen_lm_core_step(lua_State *L) {
  static const luaL_Reg functions[] = {
      {"select", new_select}, {"constant", new_constant}, {"cast", new_cast},
      {"settle", new_settle}, {"encode", new_encode},     {"shed", new_shed},
      {"decode", new_decode}, {"count", new_count},       {"concat", new_concat},
      {"pipe", new_pipe},     {"threads", threads},       {NULL, NULL}};
  luaL_newlib(L, functions);
  return 1;
}
