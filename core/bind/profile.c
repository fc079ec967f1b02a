/* lm.core.profile: what a column is like, and samples of its rows. */
#include "bind/bind.h"

#include "draft/profile.h"

/* profile:add(batch, slot) -> filled */
static int profile_add(lua_State *L) {
  lm_profile *profile = lm_check_object(L, 1, LM_PROFILE_CLASS);
  const lm_batch *batch = lm_check_batch(L, 2);
  lm_column column = batch->columns[lm_check_batch_slot(L, 3, batch)];
  luaL_argcheck(L, column.type == LM_TEXT, 3, "not text");
  lm_profile_add(profile, column.cells, batch->rows);
  lua_pushinteger(L, (lua_Integer)profile->filled);
  return 1;
}

/* profile:facts() -> table */
static int profile_facts(lua_State *L) {
  const lm_profile *profile = lm_check_object(L, 1, LM_PROFILE_CLASS);
  const struct {
    const char *name;
    size_t value;
  } facts[] = {{"filled", profile->filled},       {"bytes", profile->bytes},
               {"shortest", profile->shortest},   {"longest", profile->longest},
               {"codes", profile->codes},         {"fractions", profile->fractions},
               {"respelled", profile->respelled}, {"limit", (size_t)profile->limit}};
  lua_newtable(L);
  for (size_t i = 0; i < sizeof facts / sizeof *facts; i++) {
    lua_pushinteger(L, (lua_Integer)facts[i].value);
    lua_setfield(L, -2, facts[i].name);
  }
  lua_createtable(L, 0, (int)profile->count);
  for (size_t at = 0; at < 2 * profile->most; at++) {
    if (profile->entries[at].count) {
      lua_pushinteger(L, (lua_Integer)profile->entries[at].count);
      lua_rawseti(L, -2, profile->entries[at].hash);
    }
  }
  lua_setfield(L, -2, "sample");
  return 1;
}

/* new(most) -> profile */
static int new_profile(lua_State *L) {
  static const luaL_Reg methods[] = {{"add", profile_add}, {"facts", profile_facts}, {NULL, NULL}};
  size_t most = lm_check_size(L, 1);
  luaL_argcheck(L, most > 1 && most <= 1 << 20 && !(most & (most - 1)), 1, "not a power of two");
  void **owner = lm_push_owner(L, LM_PROFILE_CLASS, methods);
  *owner = lm_check_memory(L, lm_profile_new(most));
  return 1;
}

/* pick(slot, hashes) -> step */
static int new_pick(lua_State *L) {
  luaL_checktype(L, 2, LUA_TTABLE);
  lm_pick *pick = lm_push_step(L, sizeof *pick, lm_pick_run);
  pick->slot = lm_check_slot(L, 1, &pick->step);
  pick->count = (size_t)luaL_len(L, 2);
  pick->hashes = lm_step_alloc(L, &pick->step, pick->count, sizeof *pick->hashes);
  for (size_t i = 0; i < pick->count; i++, lua_pop(L, 1)) {
    lua_geti(L, 2, (lua_Integer)i + 1);
    pick->hashes[i] = luaL_checkinteger(L, -1);
  }
  return 1;
}

int luaopen_lm_core_profile(lua_State *L) {
  static const luaL_Reg functions[] = {{"new", new_profile}, {"pick", new_pick}, {NULL, NULL}};
  luaL_newlib(L, functions);
  return 1;
}
