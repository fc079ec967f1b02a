/* lm.core.join: what is done with the matches that an index has found. */
#include "bind/bind.h"

#include "join/gather.h"
#include "join/growth.h"
#include "join/lookup.h"
#include "join/sieve.h"

/* Pushes a step that uses the index at argument 1. */
static void *push_indexed(lua_State *L, size_t size, lm_step_run *run) {
  lm_index *index = lm_check_object(L, 1, LM_INDEX_CLASS);
  lm_step *step = lm_push_step_spelling(L, size, run, LM_SPELL_NAMED);
  step->uses = lm_retain(index);
  return step;
}

static const lm_heap *heap_of(const lm_step *step) {
  return ((const lm_index *)step->uses)->heap;
}

/* rest(batch, done) -> batch */
static int rest(lua_State *L) {
  lm_batch *batch = lm_check_batch(L, 1);
  luaL_argcheck(L, batch->payload, 1, "nothing was sought in it");
  size_t done = lm_check_size(L, 2);
  lm_batch *remaining = lm_push_batch(L, 0);
  lm_error err;
  lm_check(L, lm_find_rest(batch, done, remaining, &err), &err);
  return 1;
}

/* spread(batch, row, match, rows, bytes) -> piece, row, match */
static int spread(lua_State *L) {
  lm_batch *batch = lm_check_unspelled(L, 1);
  luaL_argcheck(L, batch->width, 1, "no matches");
  lm_spreading at = {lm_check_size(L, 2), lm_check_size(L, 3)};
  size_t bytes = lm_check_size(L, 5);
  lm_batch *piece = lm_push_batch(L, lm_check_size(L, 4));
  lm_error err;
  lm_check(L, lm_spread(batch, &at, bytes, piece, &err), &err);
  lua_pushinteger(L, (lua_Integer)at.row);
  lua_pushinteger(L, (lua_Integer)at.match);
  return 3;
}

/* gather(index, matches, noting?) -> step */
static int new_gather(lua_State *L) {
  bool noting = lua_toboolean(L, 3);
  lm_gather *gather = push_indexed(L, sizeof *gather, lm_gather_run);
  gather->matches = lm_check_slot(L, 2, &gather->step);
  if (noting)
    gather->met =
        lm_step_alloc(L, &gather->step, heap_of(&gather->step)->count, sizeof(atomic_bool));
  return 1;
}

/* unmet(gather, done, rows) -> batch, done */
static int unmet(lua_State *L) {
  const lm_gather *gather = lm_check_step(L, lm_gather_run);
  luaL_argcheck(L, gather->met, 1, "it notes nothing");
  size_t next = lm_check_size(L, 2);
  lm_batch *batch = lm_push_batch(L, lm_check_size(L, 3));
  lm_error err;
  lm_check(L, lm_gather_unmet(gather, &next, batch, &err), &err);
  lua_pushinteger(L, (lua_Integer)next);
  return 2;
}

/* lists(index, matches, count) -> step */
static int new_lists(lua_State *L) {
  size_t count = lm_check_size(L, 3);
  lm_lists *lists = push_indexed(L, sizeof *lists, lm_lists_run);
  lists->matches = lm_check_slot(L, 2, &lists->step);
  lists->count = count;
  luaL_argcheck(L, count <= heap_of(&lists->step)->width, 3, "too many columns");
  return 1;
}

/* single(matches, subject, several?, none?) -> step */
static int new_single(lua_State *L) {
  lua_settop(L, 4);
  lm_single *single = lm_push_step(L, sizeof *single, lm_single_run);
  single->matches = lm_check_slot(L, 1, &single->step);
  single->subject = lm_check_slot(L, 2, &single->step);
  single->several = lua_isnil(L, 3) ? NULL : lm_check_text(L, 3, &single->step).text;
  single->none = lua_isnil(L, 4) ? NULL : lm_check_text(L, 4, &single->step).text;
  return 1;
}

/* sieve(matches, slots, chain) -> step */
static int new_sieve(lua_State *L) {
  luaL_checktype(L, 3, LUA_TTABLE);
  size_t count = lua_rawlen(L, 3);
  lm_sieve *sieve = lm_push_step(L, sizeof *sieve, lm_sieve_run);
  sieve->matches = lm_check_slot(L, 1, &sieve->step);
  sieve->slots = lm_check_slots(L, 2, &sieve->step);
  sieve->chain = lm_step_alloc(L, &sieve->step, count, sizeof(lm_step *));
  sieve->step.close = lm_sieve_close;
  for (; sieve->count < count; sieve->count++, lua_pop(L, 1)) {
    lua_rawgeti(L, 3, (lua_Integer)sieve->count + 1);
    sieve->chain[sieve->count] = lm_retain(lm_check_object(L, -1, "lm.step"));
  }
  return 1;
}

/* count(matches) -> step */
static int new_count(lua_State *L) {
  lm_count_matches *count = lm_push_step(L, sizeof *count, lm_count_matches_run);
  count->matches = lm_check_slot(L, 1, &count->step);
  return 1;
}

/* sum(list) -> step */
static int new_sum(lua_State *L) {
  lm_push_map(L, sizeof(lm_map), LM_NUMERIC, lm_sum_of_list);
  return 1;
}

/* ids(left, right?) -> step */
static int new_ids(lua_State *L) {
  lua_settop(L, 2);
  lm_pair_ids *pair = lm_push_step(L, sizeof *pair, lm_pair_ids_run);
  pair->left = lm_check_slot(L, 1, &pair->step);
  pair->right = lua_isnil(L, 2) ? LM_NO_SLOT : lm_check_slot(L, 2, &pair->step);
  return 1;
}

/* lookup(index, matches, sought, source, names) -> step */
static int new_lookup(lua_State *L) {
  lm_lookup *lookup = push_indexed(L, sizeof *lookup, lm_lookup_run);
  lookup->matches = lm_check_slot(L, 2, &lookup->step);
  lookup->sought = lm_check_slots(L, 3, &lookup->step);
  lookup->source = lm_check_text(L, 4, &lookup->step);
  lookup->names = lm_check_texts(L, 5, &lookup->step, &lookup->name_count);
  luaL_argcheck(L, lookup->name_count <= heap_of(&lookup->step)->width, 5, "too many names");
  lm_error err;
  lm_check(L, lm_lookup_prepare(lookup, &err), &err);
  return 1;
}

/* growth(index, matches, enough) -> step */
static int new_growth(lua_State *L) {
  size_t enough = lm_check_size(L, 3);
  lm_growth *growth = push_indexed(L, sizeof *growth, lm_growth_run);
  growth->matches = lm_check_slot(L, 2, &growth->step);
  growth->enough = enough;
  growth->count = heap_of(&growth->step)->count;
  growth->products = lm_step_alloc(L, &growth->step, growth->count, sizeof *growth->products);
  lm_step_counters(L, &growth->step, 1);
  return 1;
}

/* largest(growth) -> row, lefts, pairs | nil */
static int largest(lua_State *L) {
  lm_product product;
  uint32_t row = lm_growth_take(lm_check_step(L, lm_growth_run), &product);
  if (row == LM_NO_ROW)
    return 0;
  lua_pushinteger(L, row + 1);
  lua_pushinteger(L, (lua_Integer)product.lefts);
  lua_pushinteger(L, (lua_Integer)product.pairs);
  return 3;
}

int luaopen_lm_core_join(lua_State *L) {
  static const luaL_Reg functions[] = {{"rest", rest},         {"spread", spread},
                                       {"gather", new_gather}, {"unmet", unmet},
                                       {"lists", new_lists},   {"single", new_single},
                                       {"sieve", new_sieve},   {"count", new_count},
                                       {"sum", new_sum},       {"ids", new_ids},
                                       {"lookup", new_lookup}, {"growth", new_growth},
                                       {"largest", largest},   {NULL, NULL}};
  luaL_newlib(L, functions);
  return 1;
}
