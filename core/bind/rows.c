/* lm.core.rows: takes the rows of an iterator in Lua into loose batches. */
#include "bind/cell.h"

#include "read/loose.h"
#include "value/print.h"

/* The stack of read_rows. */
enum { WALK = 1, MOST_ROWS, MOST_BYTES, ITERATOR, STATE, CONTROL, LINE, NAMES, PLACES, BATCH };
enum { ROW = BATCH + 1, KEY, VALUE };

/* Lua keeps one copy of each string up to this size. */
enum { INTERNED = 40 };

/* Puts VALUE into a cell, as text. Returns its size. */
static size_t put_value(lua_State *L, lm_loose *loose, size_t place, size_t row) {
  lm_loose_column *column = lm_loose_at(loose, place);
  lm_arena *arena = lm_batch_arena(loose->batch);
  lm_cell *cell = &column->cells[row];
  lm_type type;
  const char *reason = lua_istable(L, VALUE)
                           ? "is not one value; give each part a column of its own"
                           : lm_to_cell(L, VALUE, arena, &type, cell);
  if (reason) {
    lm_error err;
    lm_check(L, lm_batch_fault(loose->batch, row, LM_LOOSE_FIRST + place, reason, &err), &err);
    lm_field(L, WALK, "show");
    lua_pushvalue(L, VALUE);
    lua_call(L, 1, 1);
    const char *shown = luaL_checklstring(L, -1, &cell->size);
    cell->text = lm_check_memory(L, lm_arena_copy(arena, shown, cell->size));
  } else if (cell->size) {
    lm_check_memory(L, lm_printed(arena, type, *cell, cell) ? cell : NULL);
    lm_loose_meet(column, type, *cell);
  }
  return cell->size;
}

static void push_place(lua_State *L) {
  lua_pushvalue(L, KEY);
  if (lua_rawget(L, PLACES) != LUA_TNIL)
    return;
  lua_pop(L, 1);
  lm_field(L, WALK, "locate");
  lua_pushvalue(L, KEY);
  lua_pushvalue(L, LINE);
  lua_call(L, 2, 1);
  lua_pushvalue(L, KEY);
  lua_pushvalue(L, -2);
  lua_rawset(L, PLACES);
}

/* A key that has been met, which PLACES keeps alive. */
typedef struct {
  const void *key;
  size_t place;
} sighting;

/* Rows are mostly made alike, and then list their keys in one order. `last` is what stood at this
 * point of the row before. */
static size_t place_of_key(lua_State *L, sighting *last) {
  const void *key = lua_topointer(L, KEY);
  if (!key || key != last->key) {
    push_place(L);
    *last =
        (sighting){lua_rawlen(L, KEY) <= INTERNED ? key : NULL, (size_t)lua_tointeger(L, -1) - 1};
  }
  return last->place;
}

static lm_loose *start_batch(lua_State *L, lm_batch *batch) {
  lm_loose *loose = lm_check_memory(L, lm_loose_start(batch));
  for (size_t i = 1, width = lua_rawlen(L, NAMES); i <= width; i++, lua_pop(L, 1)) {
    lm_cell name;
    lua_rawgeti(L, NAMES, (lua_Integer)i);
    name.text = luaL_checklstring(L, -1, &name.size);
    name.text = lm_check_memory(L, lm_arena_copy(lm_batch_arena(batch), name.text, name.size));
    lm_check_memory(L, lm_loose_add(loose, name) ? loose : NULL);
  }
  return loose;
}

/* Takes a step of the iterator, and pushes the row; or nil after the last. Only what is not plainly
 * a row is put to `judge`. */
static bool push_row(lua_State *L, lua_Integer line) {
  lua_pushinteger(L, line);
  lua_replace(L, LINE);
  for (int i = ITERATOR; i <= CONTROL; i++)
    lua_pushvalue(L, i);
  bool stepped = lua_pcall(L, 2, 2, 0) == LUA_OK;
  lua_copy(L, ROW, CONTROL);
  int given = lua_isinteger(L, ROW) ? ROW + 1 : ROW; /* ipairs gives the index first. */
  if (stepped && lua_istable(L, given) && !lua_getmetatable(L, given)) {
    lua_copy(L, given, ROW);
    lua_settop(L, ROW);
    return true;
  }
  lua_settop(L, ROW + 1);
  lua_pushboolean(L, stepped);
  lua_pushvalue(L, LINE);
  lm_field(L, WALK, "judge");
  lua_insert(L, ROW);
  lua_call(L, 4, 1);
  return lua_istable(L, ROW);
}

/* read(walk, rows, bytes) -> batch | nil, place?, line? */
static int read_rows(lua_State *L) {
  static const char *const fields[] = {"iterator", "state", "control", "line", "names"};
  luaL_checktype(L, WALK, LUA_TTABLE);
  size_t bytes = lm_check_size(L, MOST_BYTES), row = 0;
  lua_settop(L, MOST_BYTES);
  for (int i = ITERATOR; i <= NAMES; i++)
    lm_field(L, WALK, fields[i - ITERATOR]);
  lua_newtable(L);
  lm_batch *batch = lm_push_batch(L, lm_check_size(L, MOST_ROWS));
  lm_loose *loose = start_batch(L, batch);
  size_t width = lm_loose_width(loose);
  size_t *filled = lm_check_memory(L, lm_alloc_zeros(lm_batch_arena(batch), width, sizeof *filled));
  sighting *seen =
      lm_check_memory(L, lm_alloc_zeros(lm_batch_arena(batch), width + 1, sizeof *seen));
  lua_Integer line = lua_tointeger(L, LINE);
  for (size_t used = 0; row < batch->rows && used < bytes && push_row(L, ++line);
       row++, lua_settop(L, BATCH)) {
    loose->lines[row] = lm_number(line);
    lua_pushnil(L);
    for (sighting *last = seen; lua_next(L, ROW); lua_settop(L, KEY)) {
      size_t place = place_of_key(L, last++);
      luaL_argcheck(L, place < width, WALK, "a key leads to no column");
      if (filled[place] > row) {
        luaL_pushfail(L);
        lua_pushinteger(L, (lua_Integer)place + 1);
        lua_pushvalue(L, LINE);
        return 3;
      }
      filled[place] = row + 1;
      used += put_value(L, loose, place, row);
    }
  }
  batch->rows = row;
  for (int i = CONTROL; i <= LINE; i++) {
    lua_pushvalue(L, i);
    lua_setfield(L, WALK, fields[i - ITERATOR]);
  }
  lua_settop(L, BATCH);
  return row > 0;
}

int luaopen_lm_core_rows(lua_State *L) {
  static const luaL_Reg functions[] = {{"read", read_rows}, {NULL, NULL}};
  luaL_newlib(L, functions);
  return 1;
}
