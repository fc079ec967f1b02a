/* lm.core.index: a heap's rows, looked up. */
#include "bind/bind.h"

#include "join/lookup.h"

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

/* new(heap) -> index */
static int new_index(lua_State *L) {
  static const luaL_Reg methods[] = {
      {"matches", index_matches}, {"lookup", index_lookup}, {NULL, NULL}};
  lm_heap *heap = lm_check_object(L, 1, LM_HEAP_CLASS);
  lm_index **owner = (lm_index **)lm_push_owner(L, LM_INDEX_CLASS, methods);
  lm_error err;
  lm_check(L, lm_index_build(heap, owner, &err), &err);
  return 1;
}

int luaopen_lm_core_index(lua_State *L) {
  static const luaL_Reg functions[] = {{"new", new_index}, {NULL, NULL}};
  luaL_newlib(L, functions);
  return 1;
}
