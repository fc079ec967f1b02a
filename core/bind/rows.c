/* lm.core.rows: takes the rows of an iterator in Lua into loose batches. */
#include "bind/cell.h"

#include "read/loose.h"
#include "value/print.h"

/* The stack of read_rows. */
enum { NEXT = 1, LOCATE, NAMES, SHOW, MOST_ROWS, MOST_BYTES, PLACES, BATCH, LINE, ROW, KEY, VALUE };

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
    lua_pushvalue(L, SHOW);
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
  lua_copy(L, LOCATE, -1);
  lua_pushvalue(L, KEY);
  lua_pushvalue(L, LINE);
  lua_call(L, 2, 1);
  lua_pushvalue(L, KEY);
  lua_pushvalue(L, -2);
  lua_rawset(L, PLACES);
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

/* read(next, locate, names, show, rows, bytes) -> batch | nil, place?, line? */
static int read_rows(lua_State *L) {
  luaL_checktype(L, NAMES, LUA_TTABLE);
  size_t bytes = lm_check_size(L, MOST_BYTES), row = 0;
  lua_settop(L, MOST_BYTES);
  lua_newtable(L);
  lm_batch *batch = lm_push_batch(L, lm_check_size(L, MOST_ROWS));
  lm_loose *loose = start_batch(L, batch);
  size_t width = lm_loose_width(loose);
  size_t *filled = lm_check_memory(L, lm_alloc_zeros(lm_batch_arena(batch), width, sizeof *filled));
  for (size_t used = 0; row < batch->rows && used < bytes; row++, lua_settop(L, BATCH)) {
    lua_pushvalue(L, NEXT);
    lua_call(L, 0, 2);
    if (!lua_istable(L, ROW))
      break;
    loose->lines[row] = lm_number(lua_tointeger(L, LINE));
    for (lua_pushnil(L); lua_next(L, ROW); lua_settop(L, KEY)) {
      push_place(L);
      size_t place = (size_t)lua_tointeger(L, -1) - 1;
      luaL_argcheck(L, place < width, LOCATE, "leads to no column");
      if (filled[place] > row) {
        luaL_pushfail(L);
        lua_insert(L, -2);
        lua_pushvalue(L, LINE);
        return 3;
      }
      filled[place] = row + 1;
      used += put_value(L, loose, place, row);
    }
  }
  batch->rows = row;
  lua_settop(L, BATCH);
  return row > 0;
}

int luaopen_lm_core_rows(lua_State *L) {
  static const luaL_Reg functions[] = {{"read", read_rows}, {NULL, NULL}};
  luaL_newlib(L, functions);
  return 1;
}
