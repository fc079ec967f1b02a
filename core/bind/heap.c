/* lm.core.heap: rows held in memory, to be sorted or indexed. */
#include "bind/bind.h"

#include "key/sorter.h"

/* heap:pack(source, key, slots) -> step */
static int heap_pack(lua_State *L) {
  lm_heap *heap = lm_check_object(L, 1, LM_HEAP_CLASS);
  lm_pack *pack = lm_push_step(L, sizeof *pack, lm_pack_run);
  pack->step.uses = lm_retain(heap);
  pack->source = lm_check_slot(L, 2, NULL);
  pack->key = lm_check_slot(L, 3, &pack->step);
  pack->slots = lm_check_slots(L, 4, &pack->step);
  luaL_argcheck(L, pack->source < heap->source_count, 2, "no such source");
  luaL_argcheck(L, pack->slots.count == heap->sources[pack->source].count, 4, "wrong count");
  return 1;
}

/* heap:add(batch) */
static int heap_add(lua_State *L) {
  lm_error err;
  lm_check(L, lm_heap_add(lm_check_object(L, 1, LM_HEAP_CLASS), lm_check_batch(L, 2), &err), &err);
  return 0;
}

/* heap:size() -> rows, bytes */
static int heap_size(lua_State *L) {
  const lm_heap *heap = lm_check_object(L, 1, LM_HEAP_CLASS);
  lua_pushinteger(L, (lua_Integer)heap->count);
  lua_pushinteger(L, (lua_Integer)heap->bytes);
  return 2;
}

/* heap:sort(rows, bytes) -> step, batches */
static int heap_sort(lua_State *L) {
  size_t rows = lm_max(1, lm_check_size(L, 2)), bytes = lm_max(1, lm_check_size(L, 3));
  lm_sorter *sorter = lm_push_step(L, sizeof *sorter, lm_sorter_run);
  sorter->step.uses = lm_retain(lm_check_object(L, 1, LM_HEAP_CLASS));
  lm_error err;
  lm_check(L, lm_sorter_deal(sorter, rows, bytes, &err), &err);
  lua_pushinteger(L, (lua_Integer)sorter->range_count);
  return 2;
}

/* new(types, sources) -> heap */
static int new_heap(lua_State *L) {
  static const luaL_Reg methods[] = {{"pack", heap_pack},
                                     {"add", heap_add},
                                     {"size", heap_size},
                                     {"sort", heap_sort},
                                     {NULL, NULL}};
  lua_settop(L, 2);
  void **owner = lm_push_owner(L, LM_HEAP_CLASS, methods);
  lm_heap *heap = *owner = lm_check_memory(L, lm_heap_new());
  lm_arena *arena = &heap->shared.arena;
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
  static const luaL_Reg functions[] = {{"new", new_heap}, {NULL, NULL}};
  luaL_newlib(L, functions);
  return 1;
}
