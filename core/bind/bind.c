#include "bind/bind.h"

#include <errno.h>
#include <stdlib.h>

void lm_raise(lua_State *L, const lm_error *err) {
  static const int codes[] = {
      [LM_EINPUT] = 400, [LM_EMISSING] = 404, [LM_EBUSY] = 409, [LM_EIO] = 500, [LM_ENOMEM] = 500};
  lua_getglobal(L, "require");
  lua_pushliteral(L, "lm.errors");
  lua_call(L, 1, 1);
  lua_getfield(L, -1, "new");
  lua_pushinteger(L, codes[err->status]);
  lua_pushstring(L, err->message);
  lua_call(L, 2, 1);
  lua_error(L);
  abort();
}

void lm_check(lua_State *L, lm_status status, const lm_error *err) {
  if (status != LM_OK)
    lm_raise(L, err);
}

void *lm_check_memory(lua_State *L, void *memory) {
  if (memory)
    return memory;
  lm_error err;
  (void)lm_no_memory(&err);
  lm_raise(L, &err);
}

/* :close(), __close and __gc, so it may run more than once. */
static int release_owner(lua_State *L) {
  void **owner = luaL_checkudata(L, 1, lua_tostring(L, lua_upvalueindex(1)));
  lm_release(*owner);
  *owner = NULL;
  return 0;
}

void **lm_push_owner(lua_State *L, const char *class_name, const luaL_Reg *methods) {
  static const luaL_Reg releases[] = {
      {"close", release_owner}, {"__close", release_owner}, {"__gc", release_owner}, {NULL, NULL}};
  void **owner = lua_newuserdatauv(L, sizeof *owner, 1);
  *owner = NULL;
  if (luaL_newmetatable(L, class_name)) {
    lua_pushstring(L, class_name);
    luaL_setfuncs(L, releases, 1);
    if (methods)
      luaL_setfuncs(L, methods, 0);
    lua_pushvalue(L, -1);
    lua_setfield(L, -2, "__index");
  }
  lua_setmetatable(L, -2);
  return owner;
}

void *lm_check_object(lua_State *L, int index, const char *class_name) {
  void **owner = luaL_checkudata(L, index, class_name);
  luaL_argcheck(L, *owner, index, "already closed");
  return *owner;
}

void *lm_step_alloc(lua_State *L, lm_step *step, size_t count, size_t size) {
  return lm_check_memory(L, lm_alloc_zeros(&step->shared.arena, count, size));
}

void lm_step_counters(lua_State *L, lm_step *step, size_t count) {
  step->counts = lm_step_alloc(L, step, count, sizeof *step->counts);
  step->count_size = count;
}

static void name_slot(lm_step *step, size_t slot) {
  step->width = lm_max(step->width, slot + 1);
  step->named |= lm_slot_bit(slot);
}

size_t lm_check_slot(lua_State *L, int index, lm_step *step) {
  lua_Integer slot = luaL_checkinteger(L, index);
  luaL_argcheck(L, slot >= 1, index, "slots count from 1");
  if (step)
    name_slot(step, (size_t)slot - 1);
  return (size_t)slot - 1;
}

lm_slots lm_check_slot_list(lua_State *L, int index, lm_arena *arena) {
  luaL_checktype(L, index, LUA_TTABLE);
  lm_slots slots = {.count = lua_rawlen(L, index)};
  slots.at = lm_check_memory(L, lm_alloc(arena, slots.count, sizeof *slots.at));
  for (size_t i = 0; i < slots.count; i++) {
    lua_rawgeti(L, index, (lua_Integer)i + 1);
    slots.at[i] = lm_check_slot(L, -1, NULL);
    lua_pop(L, 1);
  }
  return slots;
}

lm_slots lm_check_slots(lua_State *L, int index, lm_step *step) {
  lm_slots slots = lm_check_slot_list(L, index, &step->shared.arena);
  for (size_t i = 0; i < slots.count; i++)
    name_slot(step, slots.at[i]);
  return slots;
}

size_t lm_check_batch_slot(lua_State *L, int index, const lm_batch *batch) {
  size_t slot = lm_check_slot(L, index, NULL);
  luaL_argcheck(L, slot < batch->width, index, "no such slot");
  return slot;
}

lm_cell lm_check_text(lua_State *L, int index, lm_step *step) {
  size_t size;
  const char *text = luaL_checklstring(L, index, &size);
  return lm_text(lm_check_memory(L, lm_arena_copy(&step->shared.arena, text, size)), size);
}

lm_cell *lm_check_texts(lua_State *L, int index, lm_step *step, size_t *count) {
  luaL_checktype(L, index, LUA_TTABLE);
  *count = lua_rawlen(L, index);
  lm_cell *texts = lm_step_alloc(L, step, *count, sizeof *texts);
  for (size_t i = 0; i < *count; i++) {
    lua_rawgeti(L, index, (lua_Integer)i + 1);
    texts[i] = lm_check_text(L, -1, step);
    lua_pop(L, 1);
  }
  return texts;
}

const char **lm_check_strings(lua_State *L, int index) {
  luaL_checktype(L, index, LUA_TTABLE);
  size_t count = lua_rawlen(L, index);
  const char **strings = lua_newuserdatauv(L, (count + 1) * sizeof *strings, 0);
  for (size_t i = 0; i < count; i++, lua_pop(L, 1)) {
    luaL_argexpected(L, lua_rawgeti(L, index, (lua_Integer)i + 1) == LUA_TSTRING, index, "strings");
    strings[i] = lua_tostring(L, -1);
  }
  strings[count] = NULL;
  return strings;
}

size_t lm_check_size(lua_State *L, int index) {
  lua_Integer size = luaL_checkinteger(L, index);
  luaL_argcheck(L, size >= 0, index, "must not be negative");
  return (size_t)size;
}

lm_type lm_check_type(lua_State *L, int index) {
  return (lm_type)luaL_checkoption(L, index, NULL, lm_type_names);
}

lm_looseness lm_check_looseness(lua_State *L, int index) {
  lm_looseness ways = 0;
  for (lua_Integer i = lua_isnil(L, index) ? 0 : luaL_len(L, index); i > 0; i--, lua_pop(L, 1)) {
    lua_geti(L, index, i);
    ways |= 1U << luaL_checkoption(L, -1, NULL, lm_looseness_names);
  }
  return ways;
}

const lm_zone *lm_find_zone(lua_State *L, const char *name) {
  errno = 0;
  const lm_zone *zone = lm_zone_find(name);
  return zone || errno != ENOMEM ? zone : lm_check_memory(L, NULL);
}

const lm_zone *lm_check_zone(lua_State *L, int index) {
  if (lua_isnoneornil(L, index))
    return NULL;
  const char *name = luaL_checkstring(L, index);
  const lm_zone *zone = lm_find_zone(L, name);
  if (!zone) {
    lm_error err;
    lm_describe(&err, LM_EINPUT,
                "no time zone is called \"%s\"; name a region such as Europe/Paris", name);
    lm_raise(L, &err);
  }
  return zone;
}

bool lm_flag(lua_State *L, int index, const char *name) {
  lua_getfield(L, index, name);
  bool set = lua_toboolean(L, -1);
  lua_pop(L, 1);
  return set;
}

int lm_field(lua_State *L, int index, const char *name) {
  luaL_checkstack(L, LUA_MINSTACK, name);
  lua_getfield(L, index, name);
  return lua_gettop(L);
}
