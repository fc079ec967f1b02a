/* lm.core.heap: rows held in memory, to be sorted or indexed. */
#include "bind/bind.h"

#include "key/sorter.h"
#include "table/pack.h"

#define SORTER "lm.sorter"

/* heap:pack(source, key, slots) -> step */
static int heap_pack(lua_State *L) {
  lm_heap *heap = lm_check_object(L, 1, LM_HEAP_CLASS);
  lm_pack *pack = lm_push_step_spelling(L, sizeof *pack, lm_pack_run, LM_SPELL_NAMED);
  lm_pack_open(pack);
  pack->step.uses = lm_retain(heap);
  pack->source = lm_check_slot(L, 2, NULL);
  pack->key = lm_check_slot(L, 3, &pack->step);
  pack->slots = lm_check_slots(L, 4, &pack->step);
  luaL_argcheck(L, pack->source < heap->source_count, 2, "no such source");
  luaL_argcheck(L, pack->slots.count == heap->sources[pack->source].count, 4, "wrong count");
  return 1;
}

/* An optional key, copied so that it has slack after it. */
static lm_cell optional_key(lua_State *L, int index, lm_batch *batch) {
  size_t size;
  const char *key = luaL_optlstring(L, index, "", &size);
  return lm_text(lm_check_memory(L, lm_arena_copy(lm_batch_arena(batch), key, size)), size);
}

/* heap:add(batch, low?, high?) */
static int heap_add(lua_State *L) {
  lm_heap *heap = lm_check_object(L, 1, LM_HEAP_CLASS);
  lm_batch *batch = lm_check_batch(L, 2);
  luaL_argcheck(L, batch->bytes.size, 2, "not a block");
  lm_cell low = optional_key(L, 3, batch), high = optional_key(L, 4, batch);
  lm_error err;
  lm_check(L, lm_heap_add(heap, batch->bytes.text, low, high, &err), &err);
  return 0;
}

/* heap:adopt(batch) */
static int heap_adopt(lua_State *L) {
  lm_heap *heap = lm_check_object(L, 1, LM_HEAP_CLASS);
  const lm_batch *batch = lm_check_batch(L, 2);
  luaL_argcheck(L, batch->payload && !batch->bytes.size, 2, "not packed");
  lm_error err;
  lm_check(L, lm_heap_adopt(heap, batch->payload, &err), &err);
  return 0;
}

/* heap:size() -> rows, memory, all heaps' memory */
static int heap_size(lua_State *L) {
  const lm_heap *heap = lm_check_object(L, 1, LM_HEAP_CLASS);
  lua_pushinteger(L, (lua_Integer)heap->count);
  lua_pushinteger(L, (lua_Integer)lm_heap_memory(heap));
  lua_pushinteger(L, (lua_Integer)lm_heap_memory(NULL));
  return 3;
}

/* heap:like() -> heap */
static int heap_like(lua_State *L) {
  lm_heap *model = lm_check_object(L, 1, LM_HEAP_CLASS);
  void **owner = lm_push_owner(L, LM_HEAP_CLASS, NULL);
  *owner = lm_check_memory(L, lm_heap_like(model));
  return 1;
}

/* sorter:next() -> batch | nil */
static int sorter_next(lua_State *L) {
  lm_sorter *sorter = lm_check_object(L, 1, SORTER);
  if (sorter->given == sorter->range_count)
    return 0;
  lm_error err;
  lm_check(L, lm_sorter_next(sorter, lm_push_batch(L, 0), &err), &err);
  return 1;
}

/* heap:sort(rows, bytes) -> sorter */
static int heap_sort(lua_State *L) {
  static const luaL_Reg methods[] = {{"next", sorter_next}, {NULL, NULL}};
  lm_heap *heap = lm_check_object(L, 1, LM_HEAP_CLASS);
  size_t rows = lm_max(1, lm_check_size(L, 2)), bytes = lm_max(1, lm_check_size(L, 3));
  lm_sorter **owner = (lm_sorter **)lm_push_owner(L, SORTER, methods);
  lm_error err;
  lm_check(L, lm_sorter_new(heap, rows, bytes, owner, &err), &err);
  return 1;
}

/* precedes(a, b) -> boolean */
static int precedes(lua_State *L) {
  size_t a_size, b_size;
  const char *a = luaL_checklstring(L, 1, &a_size), *b = luaL_checklstring(L, 2, &b_size);
  int order = memcmp(a, b, lm_min(a_size, b_size));
  lua_pushboolean(L, order ? order < 0 : a_size < b_size);
  return 1;
}

/* sorted_rows() -> step */
static int sorted_rows(lua_State *L) {
  lm_push_step(L, sizeof(lm_step), lm_sorted_rows_run);
  return 1;
}

/* sorted_block() -> step */
static int sorted_block(lua_State *L) {
  lm_push_step(L, sizeof(lm_step), lm_sorted_block_run);
  return 1;
}

/* new(types, sources, echo?) -> heap */
static int new_heap(lua_State *L) {
  static const luaL_Reg methods[] = {
      {"pack", heap_pack}, {"add", heap_add},     {"size", heap_size}, {"sort", heap_sort},
      {"like", heap_like}, {"adopt", heap_adopt}, {NULL, NULL}};
  size_t echo = lua_isnoneornil(L, 3) ? LM_NO_SLOT : lm_check_slot(L, 3, NULL);
  lua_settop(L, 2);
  void **owner = lm_push_owner(L, LM_HEAP_CLASS, methods);
  lm_heap *heap = *owner = lm_check_memory(L, lm_heap_new());
  lm_arena *arena = &heap->shared.arena;
  heap->echo = echo;
  heap->width = (size_t)luaL_len(L, 1);
  heap->source_count = (size_t)luaL_len(L, 2);
  heap->types = lm_check_memory(L, lm_alloc(arena, heap->width, sizeof *heap->types));
  heap->sources = lm_check_memory(L, lm_alloc(arena, heap->source_count, sizeof *heap->sources));
  for (size_t i = 0; i < heap->width; i++, lua_settop(L, 3)) {
    lua_geti(L, 1, (lua_Integer)i + 1);
    heap->types[i] = lm_check_type(L, 4);
  }
  for (size_t i = 0; i < heap->source_count; i++, lua_settop(L, 3)) {
    lua_geti(L, 2, (lua_Integer)i + 1);
    heap->sources[i] = lm_check_slot_list(L, 4, arena);
    for (size_t at = 0; at < heap->sources[i].count; at++)
      luaL_argcheck(L, heap->sources[i].at[at] < heap->width, 2, "no such column");
  }
  return 1;
}

int luaopen_lm_core_heap(lua_State *L) {
  static const luaL_Reg functions[] = {{"new", new_heap},
                                       {"precedes", precedes},
                                       {"sorted_rows", sorted_rows},
                                       {"sorted_block", sorted_block},
                                       {NULL, NULL}};
  luaL_newlib(L, functions);
  return 1;
}
