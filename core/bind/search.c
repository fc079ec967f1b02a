/* lm.core.search: words, and the index of them. */
#include "bind/cell.h"

#include "search/postings.h"
#include "search/words.h"

static void *push_words(lua_State *L, size_t size, lm_step_run *run) {
  lua_settop(L, 4);
  lm_words *words = lm_push_step(L, size, run);
  words->slots = lm_check_slots(L, 1, &words->step);
  words->zone = lm_check_zone(L, 2);
  return words;
}

/* words(slots, zone?) -> step */
static int new_words(lua_State *L) {
  push_words(L, sizeof(lm_words), lm_words_run);
  return 1;
}

/* find_words(slots, zone?, names, phrases) -> step */
static int new_find_words(lua_State *L) {
  lm_find_words *find = push_words(L, sizeof *find, lm_find_words_run);
  size_t count;
  find->names = lm_check_texts(L, 3, &find->words.step, &count);
  luaL_argcheck(L, count == find->words.slots.count, 3, "one name for each slot");
  find->phrases = lm_check_texts(L, 4, &find->words.step, &find->phrase_count);
  return 1;
}

/* add(index, chunk, batch, slot) */
static int add(lua_State *L) {
  lm_database *index = lm_check_object(L, 1, LM_DATABASE_CLASS);
  lm_batch *batch = lm_check_batch(L, 3);
  size_t slot = lm_check_batch_slot(L, 4, batch);
  lm_error err;
  lm_check(L, lm_postings_add(index, luaL_checkinteger(L, 2), batch, slot, &err), &err);
  return 0;
}

/* find(index, query) -> { [chunk] = rows } */
static int find(lua_State *L) {
  lm_database *index = lm_check_object(L, 1, LM_DATABASE_CLASS);
  const char *query = luaL_checkstring(L, 2);
  lm_buffer found = {.arena = lm_push_scratch(L)};
  lm_error err;
  lm_check(L, lm_postings_find(index, query, &found, &err), &err);
  const int64_t *rowids = (const int64_t *)(void *)found.bytes;
  lua_newtable(L);
  for (size_t at = 0, count = found.size / sizeof *rowids; at < count;) {
    int64_t chunk = rowids[at] >> LM_ROW_BITS;
    luaL_Buffer rows;
    luaL_buffinit(L, &rows);
    for (; at < count && rowids[at] >> LM_ROW_BITS == chunk; at++)
      luaL_addlstring(&rows, (const char *)&(uint32_t){(uint32_t)rowids[at] + 1}, sizeof(uint32_t));
    luaL_pushresult(&rows);
    lua_rawseti(L, -2, chunk);
  }
  return 1;
}

/* signature(store, body, patched) -> string */
static int signature(lua_State *L) {
  lm_database *store = lm_check_object(L, 1, LM_DATABASE_CLASS);
  uint64_t sums[2];
  lm_error err;
  lm_check(L, lm_chunk_signature(store, luaL_checkinteger(L, 2), lua_toboolean(L, 3), sums, &err),
           &err);
  lua_pushfstring(L, "%I %I", (lua_Integer)sums[0], (lua_Integer)sums[1]);
  return 1;
}

int luaopen_lm_core_search(lua_State *L) {
  static const luaL_Reg functions[] = {
      {"words", new_words}, {"find_words", new_find_words}, {"add", add},
      {"find", find},       {"signature", signature},       {NULL, NULL}};
  luaL_newlib(L, functions);
  return 1;
}
