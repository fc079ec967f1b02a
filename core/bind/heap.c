/* lm.core.heap: rows held in memory, to be sorted or indexed. */
#include "bind/bind.h"

#include "join/lookup.h"
#include "key/sorter.h"

#define HEAP "lm.heap"

/* heap:pack(source, key, slots) -> step */
static int heap_pack(lua_State *L) {
  lm_heap *heap = lm_check_object(L, 1, HEAP);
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
  lm_check(L, lm_heap_add(lm_check_object(L, 1, HEAP), lm_check_batch(L, 2), &err), &err);
  return 0;
}

/* heap:size() -> rows, bytes */
static int heap_size(lua_State *L) {
  const lm_heap *heap = lm_check_object(L, 1, HEAP);
  lua_pushinteger(L, (lua_Integer)heap->count);
  lua_pushinteger(L, (lua_Integer)heap->bytes);
  return 2;
}

/* heap:sort(rows, bytes) -> step, batches */
static int heap_sort(lua_State *L) {
  size_t rows = lm_max(1, lm_check_size(L, 2)), bytes = lm_max(1, lm_check_size(L, 3));
  lm_sorter *sorter = lm_push_step(L, sizeof *sorter, lm_sorter_run);
  sorter->step.uses = lm_retain(lm_check_object(L, 1, HEAP));
  lm_error err;
  lm_check(L, lm_sorter_deal(sorter, rows, bytes, &err), &err);
  lua_pushinteger(L, (lua_Integer)sorter->range_count);
  return 2;
}

/* index:matches(key) -> batch */
static int index_matches(lua_State *L) {
  const lm_index *index = lm_check_object(L, 1, LM_INDEX_CLASS);
  size_t size;
  const char *bytes = luaL_optlstring(L, 2, "", &size);
  lm_batch *batch = lm_push_batch(L, 0);
  lm_arena *arena = lm_batch_arena(batch);
  lm_cell key = lm_text(lm_check_memory(L, lm_arena_copy(arena, bytes, size)), size);
  lm_matches matches;
  lm_index_probe(index, &key, 1, &matches);
  lm_record *records = lm_check_memory(L, lm_alloc(arena, matches.count, sizeof *records));
  for (uint32_t row = matches.first; row != LM_NO_ROW; row = index->next[row])
    records[batch->rows++] = index->heap->records[row];
  lm_error err;
  lm_check(L, lm_heap_unpack(index->heap, records, false, batch, &err), &err);
  return 1;
}

/* index:lookup(key, source, names) -> step */
static int index_lookup(lua_State *L) {
  lm_index *index = lm_check_object(L, 1, LM_INDEX_CLASS);
  lm_lookup *lookup = lm_push_step(L, sizeof *lookup, lm_lookup_run);
  size_t name_count;
  lookup->step.uses = lm_retain(index);
  lookup->key = lm_check_slot(L, 2, &lookup->step);
  lookup->source = lm_check_text(L, 3, &lookup->step);
  lookup->names = lm_check_texts(L, 4, &lookup->step, &name_count);
  luaL_argcheck(L, name_count == index->heap->width, 4, "wrong count");
  lm_error err;
  lm_check(L, lm_lookup_prepare(lookup, &err), &err);
  return 1;
}

/* heap:index() -> index */
static int heap_index(lua_State *L) {
  static const luaL_Reg methods[] = {
      {"matches", index_matches}, {"lookup", index_lookup}, {NULL, NULL}};
  lm_heap *heap = lm_check_object(L, 1, HEAP);
  lm_index **owner = (lm_index **)lm_push_owner(L, LM_INDEX_CLASS, methods);
  lm_error err;
  lm_check(L, lm_index_build(heap, owner, &err), &err);
  return 1;
}

/* new(types, sources) -> heap */
static int new_heap(lua_State *L) {
  static const luaL_Reg methods[] = {{"pack", heap_pack},   {"add", heap_add},
                                     {"size", heap_size},   {"sort", heap_sort},
                                     {"index", heap_index}, {NULL, NULL}};
  lua_settop(L, 2);
  void **owner = lm_push_owner(L, HEAP, methods);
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
