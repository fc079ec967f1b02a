/* lm.core.index: a heap's rows, to be looked up by key and by range. */
#include "bind/cell.h"

#include "join/find.h"
#include "key/range.h"

static lm_index *check_index(lua_State *L) {
  return lm_check_object(L, 1, LM_INDEX_CLASS);
}

/* index:size() -> rows, most, widest */
static int index_size(lua_State *L) {
  const lm_index *index = check_index(L);
  lua_pushinteger(L, (lua_Integer)index->heap->count);
  lua_pushinteger(L, (lua_Integer)index->most);
  lua_pushinteger(L, (lua_Integer)index->heap->widest);
  return 3;
}

/* index:groups(least) -> first rows, sizes */
static int index_groups(lua_State *L) {
  const lm_index *index = check_index(L);
  size_t least = lm_check_size(L, 2);
  lua_newtable(L);
  lua_newtable(L);
  lua_Integer count = 0;
  for (size_t group = 0; group < index->group_count; group++) {
    lm_matches members = lm_index_group(index, group);
    if (members.count < least)
      continue;
    lua_pushinteger(L, members.rows[0] + 1);
    lua_rawseti(L, -3, ++count);
    lua_pushinteger(L, (lua_Integer)members.count);
    lua_rawseti(L, -2, count);
  }
  return 2;
}

/* index:rows(numbers) -> batch */
static int index_rows(lua_State *L) {
  const lm_index *index = check_index(L);
  luaL_checktype(L, 2, LUA_TTABLE);
  lm_batch *batch = lm_push_batch(L, lua_rawlen(L, 2));
  lm_slots numbers = lm_check_slot_list(L, 2, lm_batch_arena(batch));
  uint32_t *rows = lm_check_memory(L, lm_alloc(lm_batch_arena(batch), batch->rows, sizeof *rows));
  for (size_t i = 0; i < numbers.count; i++) {
    luaL_argcheck(L, numbers.at[i] < index->heap->count, 2, "no such row");
    rows[i] = (uint32_t)numbers.at[i];
  }
  lm_error err;
  lm_check(L, lm_index_unpack(index, rows, batch, &err), &err);
  return 1;
}

/* index:add_other(other) */
static int index_add_other(lua_State *L) {
  lm_index *index = check_index(L), *other = lm_check_object(L, 2, LM_INDEX_CLASS);
  bool are_plain = !(index->ranges || other->ranges || index->other);
  luaL_argcheck(L, are_plain && index->heap->count == other->heap->count, 2, "not its like");
  lm_index_add_other(index, other);
  return 0;
}

/* index:find(key, values, budget?) -> step */
static int index_find(lua_State *L) {
  lm_index *index = check_index(L);
  lua_settop(L, 4);
  lm_find *find = lm_push_step_spelling(L, sizeof *find, lm_find_run, LM_SPELL_NAMED);
  find->step.uses = lm_retain(index);
  find->key = lm_check_slot(L, 2, &find->step);
  find->values = lm_check_slots(L, 3, &find->step);
  find->budget = lua_isnil(L, 4) ? SIZE_MAX : lm_max(1, lm_check_size(L, 4));
  size_t count = index->ranges ? index->ranges->dimensions : 0;
  for (const lm_index *other = index->other; other; other = other->other)
    count++;
  luaL_argcheck(L, find->values.count == count, 3, "wrong count");
  lm_step_counters(L, &find->step, 2);
  return 1;
}

/* The fields of a getter, as the upvalues of `get`. */
enum { FOLD = 1, FIND, TYPES, ZONE, NAMES };

static void push_records(lua_State *L, const lm_batch *batch) {
  int names = lua_upvalueindex(NAMES);
  size_t width = lm_min(lua_rawlen(L, names), batch->width);
  lua_createtable(L, (int)batch->rows, 0);
  for (size_t row = 0; row < batch->rows; row++) {
    lua_createtable(L, 0, (int)width);
    for (size_t slot = 0; slot < width; slot++) {
      lua_rawgeti(L, names, (lua_Integer)slot + 1);
      lm_push_cell(L, batch->columns[slot].type, batch->columns[slot].cells[row]);
      lua_rawset(L, -3);
    }
    lua_rawseti(L, -2, (lua_Integer)row + 1);
  }
}

/* Adds the argument at `at` as a column. Returns NULL, or why it cannot be one. */
static const char *add_probe(lua_State *L, int at, lm_batch *batch) {
  const lm_type *types = lua_touserdata(L, lua_upvalueindex(TYPES));
  const lm_zone *zone = lua_touserdata(L, lua_upvalueindex(ZONE));
  lm_cell *cell = lm_check_memory(L, lm_batch_add(batch, types[at - 1]));
  return lua_istable(L, at)
             ? "is not one value"
             : lm_to_typed_cell(L, at, lm_batch_arena(batch), zone, types[at - 1], cell);
}

/* get(...) -> rows | nil, position, reason */
static int get(lua_State *L) {
  int count = (int)(lua_rawlen(L, lua_upvalueindex(TYPES)) / sizeof(lm_type));
  lua_settop(L, count);
  luaL_checkstack(L, LUA_MINSTACK, "too many values");
  lm_step *fold = lm_check_object(L, lua_upvalueindex(FOLD), "lm.step");
  lm_step *find = lm_check_object(L, lua_upvalueindex(FIND), "lm.step");
  lm_batch *batch = lm_push_batch(L, 1);
  lua_toclose(L, -1);
  for (int at = 1; at <= count; at++) {
    const char *reason = add_probe(L, at, batch);
    if (reason) {
      luaL_pushfail(L);
      lua_pushinteger(L, at);
      lua_pushstring(L, reason);
      return 3;
    }
  }
  lm_error err;
  lm_check(L, lm_step_apply(fold, batch, &err), &err);
  lm_check(L, lm_step_apply(find, batch, &err), &err);
  lm_matches found = lm_cell_matches(batch->columns[batch->width - 1].cells[0]);
  lm_batch_restart(batch, found.count);
  lm_check(L, lm_index_unpack(find->uses, found.rows, batch, &err), &err);
  push_records(L, batch);
  return 1;
}

/* getter(fold, find, types, zone, names) -> function */
static int new_getter(lua_State *L) {
  lua_settop(L, NAMES);
  const lm_step *find = lm_check_object(L, FIND, "lm.step");
  luaL_argcheck(L, find->run == lm_find_run, FIND, "not a step of index:find");
  luaL_checktype(L, NAMES, LUA_TTABLE);
  size_t count = (size_t)luaL_len(L, TYPES);
  lm_type *types = lua_newuserdatauv(L, count * sizeof *types, 0);
  for (size_t i = 0; i < count; i++, lua_pop(L, 1)) {
    lua_geti(L, TYPES, (lua_Integer)i + 1);
    types[i] = lm_check_type(L, -1);
  }
  lua_replace(L, TYPES);
  lua_pushlightuserdata(L, (void *)lm_check_zone(L, ZONE));
  lua_replace(L, ZONE);
  lua_pushcclosure(L, get, NAMES);
  return 1;
}

static size_t check_column(lua_State *L, int table, const char *name, const lm_heap *heap) {
  size_t column = lm_check_slot(L, lm_field(L, table, name), NULL);
  luaL_argcheck(L, column < heap->width, 2, "no such column");
  return column;
}

/* new(heap, bounds, first?) -> index */
static int new_index(lua_State *L) {
  static const luaL_Reg methods[] = {{"size", index_size}, {"groups", index_groups},
                                     {"rows", index_rows}, {"add_other", index_add_other},
                                     {"find", index_find}, {NULL, NULL}};
  lm_heap *heap = lm_check_object(L, 1, LM_HEAP_CLASS);
  lua_settop(L, 3);
  lm_range_ends bounds[LM_MAX_RANGES];
  size_t count = (size_t)luaL_len(L, 2);
  luaL_argcheck(L, count <= LM_MAX_RANGES, 2, "too many ranges");
  for (size_t i = 0; i < count; i++, lua_settop(L, 3)) {
    lua_geti(L, 2, (lua_Integer)i + 1);
    bounds[i].low = check_column(L, 4, "low", heap);
    bounds[i].high = check_column(L, 4, "high", heap);
    bounds[i].below = lm_flag(L, 4, "below");
  }
  lm_index **owner = (lm_index **)lm_push_owner(L, LM_INDEX_CLASS, methods);
  lm_error err;
  lm_check(L, lm_index_build(heap, lua_rawlen(L, 2) > 0, owner, &err), &err);
  if (count)
    lm_check(L, lm_ranges_build(*owner, bounds, count, lua_toboolean(L, 3), &err), &err);
  return 1;
}

/* addresses(key) -> step */
static int new_addresses(lua_State *L) {
  lm_addresses *addresses =
      lm_push_step_spelling(L, sizeof *addresses, lm_addresses_run, LM_SPELL_NAMED);
  addresses->key = lm_check_slot(L, 1, &addresses->step);
  return 1;
}

int luaopen_lm_core_index(lua_State *L) {
  static const luaL_Reg functions[] = {
      {"new", new_index}, {"getter", new_getter}, {"addresses", new_addresses}, {NULL, NULL}};
  luaL_newlib(L, functions);
  return 1;
}
