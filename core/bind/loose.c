/* lm.core.loose: what a reader found in a loose batch, and the step that types its columns. */
#include "bind/bind.h"

#include "read/loose.h"

static void push_met(lua_State *L, const lm_loose_column *column) {
  lua_newtable(L);
  for (unsigned type = 0; type < LM_LIST; type++) {
    if (column->met >> type & 1) {
      lua_pushboolean(L, true);
      lua_setfield(L, -2, lm_type_names[type]);
    }
  }
  if (column->grouped) {
    lua_pushboolean(L, true);
    lua_setfield(L, -2, "grouped");
  }
}

static void push_columns(lua_State *L, const lm_loose *loose) {
  lua_newtable(L);
  for (size_t i = 0; i < lm_loose_width(loose); i++) {
    const lm_loose_column *column = lm_loose_at(loose, i);
    if (!column->name.size)
      continue;
    lua_createtable(L, 0, 4);
    push_met(L, column);
    lua_setfield(L, -2, "met");
    lua_pushlstring(L, column->name.text, column->name.size);
    lua_setfield(L, -2, "name");
    lua_pushstring(L, column->type == LM_UNTYPED ? NULL : lm_type_names[column->type]);
    lua_setfield(L, -2, "type");
    lua_pushinteger(L, (lua_Integer)i + LM_LOOSE_FIRST + 1);
    lua_setfield(L, -2, "slot");
    lua_rawseti(L, -2, (lua_Integer)lua_rawlen(L, -2) + 1);
  }
}

static void push_faults(lua_State *L, const lm_batch *batch) {
  size_t count;
  const lm_fault *faults = lm_batch_faults(batch, &count);
  lua_createtable(L, (int)count, 0);
  for (size_t i = 0; i < count; i++) {
    lua_createtable(L, 0, 3);
    lua_pushinteger(L, (lua_Integer)faults[i].row + 1);
    lua_setfield(L, -2, "row");
    lua_pushstring(L, faults[i].reason);
    lua_setfield(L, -2, "reason");
    if (faults[i].slot != LM_NO_SLOT) {
      lua_pushinteger(L, (lua_Integer)faults[i].slot + 1);
      lua_setfield(L, -2, "slot");
    }
    lua_rawseti(L, -2, (lua_Integer)i + 1);
  }
}

/* found(batch) -> columns, faults */
static int found(lua_State *L) {
  lm_batch *batch = lm_check_batch(L, 1);
  luaL_argcheck(L, batch->payload, 1, "not a loose batch");
  push_columns(L, batch->payload);
  push_faults(L, batch);
  batch->faults.size = 0;
  return 2;
}

/* typing(columns, zones, is_normal?) -> step */
static int new_typing(lua_State *L) {
  luaL_checktype(L, 1, LUA_TTABLE);
  lua_settop(L, 3);
  luaL_checktype(L, 2, LUA_TFUNCTION);
  lm_typing *typing = lm_push_step(L, sizeof *typing, lm_typing_run);
  typing->is_normal = lua_toboolean(L, 3);
  typing->count = typing->step.width = lua_rawlen(L, 1);
  typing->types = lm_step_alloc(L, &typing->step, typing->count, sizeof *typing->types);
  typing->zones = lm_step_alloc(L, &typing->step, typing->count, sizeof(lm_zone *));
  for (size_t i = 0; i < typing->count; i++, lua_settop(L, 4)) {
    lua_rawgeti(L, 1, (lua_Integer)i + 1);
    typing->types[i] = lm_check_type(L, lm_field(L, 5, "type"));
    lua_pushvalue(L, 2);
    lm_field(L, 5, "name");
    lua_call(L, 1, 1);
    typing->zones[i] = lm_check_zone(L, lua_gettop(L));
  }
  return 1;
}

int luaopen_lm_core_loose(lua_State *L) {
  static const luaL_Reg functions[] = {{"found", found}, {"typing", new_typing}, {NULL, NULL}};
  luaL_newlib(L, functions);
  lua_pushinteger(L, LM_MAX_COLUMNS);
  lua_setfield(L, -2, "max_columns");
  return 1;
}
