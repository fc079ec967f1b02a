/* lm.core.batch: batches, as Lua reads and makes them. */
#include "bind/cell.h"

#include "value/convert.h"

#define BATCH "lm.batch"

lm_batch *lm_check_unspelled(lua_State *L, int index) {
  return lm_check_object(L, index, BATCH);
}

lm_batch *lm_check_batch(lua_State *L, int index) {
  lm_batch *batch = lm_check_unspelled(L, index);
  lm_error err;
  lm_check(L, lm_batch_spell(batch, LM_ALL_SLOTS, &err), &err);
  return batch;
}

static size_t check_row(lua_State *L, int index, const lm_batch *batch) {
  lua_Integer row = luaL_checkinteger(L, index);
  luaL_argcheck(L, row >= 1 && (size_t)row <= batch->rows, index, "no such row");
  return (size_t)row - 1;
}

/* batch:size() -> rows, slots */
static int batch_size(lua_State *L) {
  const lm_batch *batch = lm_check_unspelled(L, 1);
  lua_pushinteger(L, (lua_Integer)batch->rows);
  lua_pushinteger(L, (lua_Integer)batch->width);
  return 2;
}

/* batch:type(slot) -> type, whether any cell is not null */
static int batch_type(lua_State *L) {
  const lm_batch *batch = lm_check_batch(L, 1);
  lm_column column = batch->columns[lm_check_batch_slot(L, 2, batch)];
  size_t row = 0;
  while (row < batch->rows && !column.cells[row].size)
    row++;
  lua_pushstring(L, lm_type_names[column.type]);
  lua_pushboolean(L, row < batch->rows);
  return 2;
}

/* batch:get(slot, row) -> value */
static int batch_get(lua_State *L) {
  const lm_batch *batch = lm_check_batch(L, 1);
  lm_column column = batch->columns[lm_check_batch_slot(L, 2, batch)];
  lm_push_cell(L, column.type, column.cells[check_row(L, 3, batch)]);
  return 1;
}

static int push_column(lua_State *L, void (*push)(lua_State *, lm_type, lm_cell)) {
  const lm_batch *batch = lm_check_batch(L, 1);
  lm_column column = batch->columns[lm_check_batch_slot(L, 2, batch)];
  lua_createtable(L, (int)batch->rows, 0);
  for (size_t row = 0; row < batch->rows; row++) {
    push(L, column.type, column.cells[row]);
    lua_rawseti(L, -2, (lua_Integer)row + 1);
  }
  return 1;
}

/* batch:values(slot) -> values */
static int batch_values(lua_State *L) {
  return push_column(L, lm_push_cell);
}

/* batch:printed(slot) -> strings */
static int batch_printed(lua_State *L) {
  return push_column(L, lm_push_printed);
}

typedef struct {
  lm_batch *const *owner;
  size_t row, rows;
  int width;
  lm_column columns[];
} row_cursor;

/* Its upvalues are the cursor, the columns' names, and the batch. */
static int next_record(lua_State *L) {
  row_cursor *cursor = lua_touserdata(L, lua_upvalueindex(1));
  if (cursor->row == cursor->rows || !*cursor->owner)
    return 0;
  size_t row = cursor->row++;
  lua_createtable(L, 0, cursor->width);
  for (int i = 0; i < cursor->width; i++) {
    lua_rawgeti(L, lua_upvalueindex(2), i + 1);
    lm_push_cell(L, cursor->columns[i].type, cursor->columns[i].cells[row]);
    lua_rawset(L, -3);
  }
  return 1;
}

/* batch:each_record(columns) -> iterator */
static int batch_each_record(lua_State *L) {
  const lm_batch *batch = lm_check_batch(L, 1);
  luaL_checktype(L, 2, LUA_TTABLE);
  lua_settop(L, 2);
  int width = (int)lua_rawlen(L, 2);
  row_cursor *cursor = lua_newuserdatauv(L, sizeof *cursor + (size_t)width * sizeof(lm_column), 0);
  *cursor = (row_cursor){.owner = lua_touserdata(L, 1), .rows = batch->rows, .width = width};
  lua_createtable(L, width, 0);
  for (int i = 0; i < width; i++, lua_settop(L, 4)) {
    lua_rawgeti(L, 2, i + 1);
    cursor->columns[i] = batch->columns[lm_check_batch_slot(L, lm_field(L, 5, "slot"), batch)];
    lua_getfield(L, 5, "name");
    lua_rawseti(L, 4, i + 1);
  }
  lua_pushvalue(L, 1);
  lua_pushcclosure(L, next_record, 3);
  return 1;
}

/* batch:records(columns) -> rows */
static int batch_records(lua_State *L) {
  batch_each_record(L);
  int rows = (int)lm_check_batch(L, 1)->rows;
  lua_createtable(L, rows, 0);
  for (int row = 1; row <= rows; row++) {
    lua_pushvalue(L, -2);
    lua_call(L, 0, 1);
    lua_rawseti(L, -2, row);
  }
  return 1;
}

/* Notes that the value on top of the stack fits no cell. */
static void refuse_value(lua_State *L, lm_batch *batch, size_t row, const char *reason) {
  lm_error err;
  if (reason != lm_out_of_memory) {
    const char *shown = lua_istable(L, -1) ? "a table" : luaL_tolstring(L, -1, NULL);
    reason =
        lua_pushfstring(L, "gives %s, which %s", reason == lm_not_utf8 ? "text" : shown, reason);
  }
  lm_check(L, lm_batch_fault(batch, row, LM_NO_SLOT, reason, &err), &err);
}

/* The type that holds all the values at index 2. */
static lm_type infer_type(lua_State *L, size_t rows) {
  lm_type common = LM_TYPE_COUNT, own;
  lm_arena *scratch = lm_push_scratch(L);
  for (size_t row = 0; row < rows && common != LM_TEXT; row++) {
    lm_cell cell;
    lua_rawgeti(L, 2, (lua_Integer)row + 1);
    if (!lm_to_cell(L, -1, scratch, &own, &cell) && cell.size)
      common = common == LM_TYPE_COUNT ? own : lm_common_type(common, own);
    lua_pop(L, 1);
  }
  lua_pop(L, 1);
  return common == LM_TYPE_COUNT ? LM_TEXT : common;
}

/* batch:add(values, type?, zone?) -> batch */
static int batch_add(lua_State *L) {
  lm_batch *batch = lm_check_batch(L, 1);
  luaL_checktype(L, 2, LUA_TTABLE);
  lua_settop(L, 4);
  lm_type type = lua_isnil(L, 3) ? infer_type(L, batch->rows) : lm_check_type(L, 3);
  const lm_zone *zone = lm_check_zone(L, 4);
  lm_cell *cells = lm_check_memory(L, lm_batch_add(batch, type));
  memset(cells, 0, batch->rows * sizeof *cells);
  for (size_t row = 0; row < batch->rows; row++, lua_settop(L, 4)) {
    lm_cell cell;
    lua_rawgeti(L, 2, (lua_Integer)row + 1);
    const char *reason = lm_to_typed_cell(L, -1, lm_batch_arena(batch), zone, type, &cell);
    if (reason)
      refuse_value(L, batch, row, reason);
    else
      cells[row] = cell;
  }
  lua_settop(L, 1);
  return 1;
}

/* batch:take(rows) */
static int batch_take(lua_State *L) {
  lm_batch *batch = lm_check_batch(L, 1);
  luaL_checktype(L, 2, LUA_TTABLE);
  size_t count = lua_rawlen(L, 2);
  uint32_t *rows = lm_check_memory(L, lm_alloc(lm_batch_arena(batch), count, sizeof *rows));
  for (size_t i = 0; i < count; i++) {
    lua_rawgeti(L, 2, (lua_Integer)i + 1);
    rows[i] = (uint32_t)check_row(L, -1, batch);
    lua_pop(L, 1);
  }
  lm_error err;
  lm_check(L, lm_batch_take(batch, rows, count, &err), &err);
  return 0;
}

/* batch:slice(first, count) */
static int batch_slice(lua_State *L) {
  lm_batch *batch = lm_check_unspelled(L, 1);
  size_t skipped = lm_min(lm_check_slot(L, 2, NULL), batch->rows), width = batch->width;
  const lm_column *columns =
      lm_batch_restart(batch, lm_min(lm_check_size(L, 3), batch->rows - skipped));
  for (size_t slot = 0; slot < width; slot++) {
    lm_error err;
    lm_column rest = {columns[slot].type, columns[slot].cells + skipped};
    lm_check(L, lm_batch_share(batch, rest, &err), &err);
  }
  return 0;
}

/* batch:copy() -> batch */
static int batch_copy(lua_State *L) {
  lm_batch *batch = lm_check_unspelled(L, 1), *copy = lm_push_batch(L, batch->rows);
  lm_error err;
  lm_check(L, lm_batch_hold(copy, batch, &err), &err);
  for (size_t slot = 0; slot < batch->width; slot++)
    lm_check(L, lm_batch_share(copy, batch->columns[slot], &err), &err);
  lm_append(&copy->codings, batch->codings.bytes, batch->codings.size);
  return 1;
}

/* batch:fault(row, slot?, reason) */
static int batch_fault(lua_State *L) {
  lm_batch *batch = lm_check_batch(L, 1);
  size_t slot = lua_isnil(L, 3) ? LM_NO_SLOT : lm_check_batch_slot(L, 3, batch);
  lm_error err;
  lm_check(L, lm_batch_fault(batch, check_row(L, 2, batch), slot, luaL_checkstring(L, 4), &err),
           &err);
  return 0;
}

static void push_fault(lua_State *L, const lm_fault *fault) {
  lua_createtable(L, 0, 4);
  lua_pushstring(L, fault->reason);
  lua_setfield(L, -2, "reason");
  lua_pushinteger(L, fault->tag);
  lua_setfield(L, -2, "tag");
  if (fault->slot != LM_NO_SLOT) {
    lua_pushinteger(L, (lua_Integer)fault->slot + 1);
    lua_setfield(L, -2, "slot");
  }
  lua_createtable(L, (int)fault->width, 0);
  for (size_t slot = 0; slot < fault->width; slot++) {
    lm_push_printed(L, fault->columns[slot].type, fault->columns[slot].cells[fault->row]);
    lua_rawseti(L, -2, (lua_Integer)slot + 1);
  }
  lua_setfield(L, -2, "cells");
}

/* batch:take_faults(all?) -> faults | nil */
static int batch_take_faults(lua_State *L) {
  lm_batch *batch = lm_check_unspelled(L, 1);
  size_t count, taken = 0;
  lm_fault *faults = lm_batch_faults(batch, &count);
  while (taken < count && (faults[taken].tag || lua_toboolean(L, 2)))
    taken++;
  if (!taken)
    return 0;
  lua_createtable(L, (int)taken, 0);
  for (size_t i = 0; i < taken; i++) {
    push_fault(L, &faults[i]);
    lua_rawseti(L, -2, (lua_Integer)i + 1);
  }
  batch->faults.size -= taken * sizeof *faults;
  memmove(faults, faults + taken, batch->faults.size);
  return 1;
}

/* batch:bytes() -> string */
static int batch_bytes(lua_State *L) {
  lm_cell bytes = lm_check_batch(L, 1)->bytes;
  lua_pushlstring(L, bytes.text, bytes.size);
  return 1;
}

/* batch:run(step) -> batch */
static int batch_run(lua_State *L) {
  lm_error err;
  lm_check(L, lm_step_apply(lm_check_object(L, 2, "lm.step"), lm_check_unspelled(L, 1), &err),
           &err);
  lua_settop(L, 1);
  return 1;
}

lm_batch **lm_push_batch_owner(lua_State *L) {
  static const luaL_Reg methods[] = {{"size", batch_size},
                                     {"type", batch_type},
                                     {"get", batch_get},
                                     {"values", batch_values},
                                     {"printed", batch_printed},
                                     {"records", batch_records},
                                     {"each_record", batch_each_record},
                                     {"add", batch_add},
                                     {"take", batch_take},
                                     {"slice", batch_slice},
                                     {"copy", batch_copy},
                                     {"fault", batch_fault},
                                     {"take_faults", batch_take_faults},
                                     {"bytes", batch_bytes},
                                     {"run", batch_run},
                                     {NULL, NULL}};
  return (lm_batch **)lm_push_owner(L, BATCH, methods);
}

lm_batch *lm_push_batch(lua_State *L, size_t rows) {
  lm_batch **owner = lm_push_batch_owner(L);
  return *owner = lm_check_memory(L, lm_batch_new(rows));
}

/* new(rows) -> batch */
static int new_batch(lua_State *L) {
  lm_push_batch(L, lm_check_size(L, 1));
  return 1;
}

/* of_bytes(bytes) -> batch */
static int of_bytes(lua_State *L) {
  size_t size;
  const char *bytes = luaL_checklstring(L, 1, &size);
  lm_batch *batch = lm_push_batch(L, 0);
  batch->bytes =
      lm_text(lm_check_memory(L, lm_arena_copy(lm_batch_arena(batch), bytes, size)), size);
  return 1;
}

int luaopen_lm_core_batch(lua_State *L) {
  static const luaL_Reg functions[] = {{"new", new_batch}, {"of_bytes", of_bytes}, {NULL, NULL}};
  luaL_newlib(L, functions);
  return 1;
}
