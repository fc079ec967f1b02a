/* lm.core.reject: faults as rejects, with no Lua value for each. */
#include "bind/bind.h"

#include "value/print.h"

/* The columns of a batch of rejects. */
enum { FILE_NAME, LINE, ACTION, COLUMN, VALUE, REASON, RAW, WIDTH };

static lm_cell cell_of(const lm_fault *fault, size_t slot) {
  return slot < fault->width ? fault->columns[slot].cells[fault->row] : LM_NULL;
}

static lm_cell pop_text(lua_State *L, lm_arena *arena) {
  size_t size;
  const char *text = luaL_optlstring(L, -1, "", &size);
  lm_cell copy = lm_text(lm_check_memory(L, lm_arena_copy(arena, text, size)), size);
  lua_pop(L, 1);
  return copy;
}

/* Asks the function that is argument 2 for a fault's action and column. */
static void label(lua_State *L, const lm_fault *fault, lm_arena *arena, lm_cell *cells) {
  lua_pushvalue(L, 2);
  lua_pushinteger(L, fault->tag);
  if (fault->slot != LM_NO_SLOT)
    lua_pushinteger(L, (lua_Integer)fault->slot + 1);
  lua_call(L, 1 + (fault->slot != LM_NO_SLOT), 2);
  cells[COLUMN] = pop_text(L, arena);
  cells[ACTION] = pop_text(L, arena);
}

/* take(batch, label, raw, line, file?) -> batch | nil */
static int take(lua_State *L) {
  lm_batch *batch = lm_check_batch(L, 1);
  size_t raw = lm_check_slot(L, 3, NULL), line = lm_check_slot(L, 4, NULL), count;
  size_t file = lua_isnoneornil(L, 5) ? LM_NO_SLOT : lm_check_slot(L, 5, NULL);
  const lm_fault *faults = lm_batch_faults(batch, &count);
  if (!count || !faults[count - 1].tag)
    return 0;
  lm_batch *rejects = lm_push_batch(L, count);
  lm_arena *arena = lm_batch_arena(rejects);
  lm_cell *columns[WIDTH], cells[WIDTH];
  for (size_t i = 0; i < WIDTH; i++)
    columns[i] = lm_check_memory(L, lm_batch_add(rejects, i == LINE ? LM_BIGINT : LM_BYTES));
  for (size_t row = 0; row < count; row++) {
    const lm_fault *fault = &faults[row];
    if (!row || fault->tag != fault[-1].tag || fault->slot != fault[-1].slot)
      label(L, fault, arena, cells);
    cells[FILE_NAME] = cell_of(fault, file);
    cells[LINE] = cell_of(fault, line);
    cells[VALUE] = cell_of(fault, fault->slot);
    cells[REASON] = lm_text(fault->reason, strlen(fault->reason));
    cells[RAW] = cell_of(fault, raw);
    if (!cells[ACTION].size || !cells[RAW].size)
      return 0;
    if (cells[VALUE].size &&
        !lm_printed(arena, fault->columns[fault->slot].type, cells[VALUE], &cells[VALUE]))
      lm_check_memory(L, NULL);
    for (size_t i = 0; i < WIDTH; i++)
      columns[i][row] = cells[i];
  }
  lm_error err;
  lm_check(L, lm_batch_hold(rejects, batch, &err), &err);
  batch->faults.size = 0;
  return 1;
}

/* fitting(rejects, first, bytes) -> count */
static int fitting(lua_State *L) {
  const lm_batch *rejects = lm_check_batch(L, 1);
  size_t first = lm_check_slot(L, 2, NULL), most = lm_check_size(L, 3), row = first;
  for (size_t bytes = 0; row < rejects->rows && bytes <= most; row++)
    for (size_t slot = 0; slot < rejects->width; slot++)
      bytes += rejects->columns[slot].cells[row].size + sizeof(lm_cell);
  lua_pushinteger(L, (lua_Integer)(row - first));
  return 1;
}

int luaopen_lm_core_reject(lua_State *L) {
  static const luaL_Reg functions[] = {{"take", take}, {"fitting", fitting}, {NULL, NULL}};
  luaL_newlib(L, functions);
  return 1;
}
