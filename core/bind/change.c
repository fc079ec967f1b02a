/* lm.core.change: what small updates are made of. */
#include "bind/bind.h"

#include "change/describe.h"
#include "change/patch.h"
#include "change/runs.h"
#include "store/chunk.h"

/* collect(batches) -> batch */
static int collect(lua_State *L) {
  luaL_checktype(L, 1, LUA_TTABLE);
  size_t count = lua_rawlen(L, 1);
  lm_batch **parts = lua_newuserdatauv(L, count * sizeof(lm_batch *), 0);
  for (size_t i = 0; i < count; i++, lua_pop(L, 1)) {
    lua_rawgeti(L, 1, (lua_Integer)i + 1);
    parts[i] = lm_check_batch(L, -1);
  }
  lm_error err;
  lm_check(L, lm_batch_collect(parts, count, lm_push_batch(L, 0), &err), &err);
  return 1;
}

/* order(batch) -> batch */
static int order(lua_State *L) {
  lm_error err;
  lm_check(L, lm_batch_order(lm_check_batch(L, 1), &err), &err);
  lua_settop(L, 1);
  return 1;
}

/* patch(batch, patch) -> batch */
static int patch(lua_State *L) {
  lm_error err;
  lm_check(L, lm_batch_patch(lm_check_batch(L, 1), lm_check_batch(L, 2), &err), &err);
  lua_settop(L, 1);
  return 1;
}

/* difference(from, to) -> patch */
static int difference(lua_State *L) {
  lm_batch *from = lm_check_batch(L, 1), *to = lm_check_batch(L, 2);
  lm_error err;
  lm_check(L, lm_batch_difference(from, to, lm_push_batch(L, 0), &err), &err);
  return 1;
}

/* decode_among(columns, ids, prefixes) -> step, ordered ids */
static int decode_among(lua_State *L) {
  lua_settop(L, 3);
  lm_decode *decode = lm_push_step(L, sizeof *decode, lm_decode_run);
  lm_among *among = decode->among = lm_step_alloc(L, &decode->step, 1, sizeof *among);
  decode->columns = lm_check_slot_list(L, 1, &decode->step.shared.arena);
  lm_cell *ids = lm_check_texts(L, 2, &decode->step, &among->count);
  *among = (lm_among){ids, lm_order_ids(ids, among->count), lua_toboolean(L, 3)};
  lua_createtable(L, (int)among->count, 0);
  for (size_t i = 0; i < among->count; i++) {
    lua_pushlstring(L, ids[i].text, ids[i].size);
    lua_rawseti(L, -2, (lua_Integer)i + 1);
  }
  return 2;
}

/* Pushes a step that reads a sorter's key and source. */
static void *push_run_step(lua_State *L, size_t size, lm_step_run *run) {
  lm_step *step = lm_push_step(L, size, run);
  step->width = 2;
  return step;
}

/* one_a_key(inherited?) -> step */
static int one_a_key(lua_State *L) {
  bool first = lua_isnoneornil(L, 1);
  lm_one_a_key *one = push_run_step(L, sizeof *one, lm_one_a_key_run);
  one->inherited = first ? LM_NO_SLOT : lm_check_slot(L, 1, &one->step);
  return 1;
}

/* repeats() -> step */
static int repeats(lua_State *L) {
  push_run_step(L, sizeof(lm_step), lm_repeats_run);
  return 1;
}

/* cancel(compared) -> step */
static int cancel(lua_State *L) {
  size_t compared = lm_check_slot(L, 1, NULL) + 1;
  lm_cancel *both = push_run_step(L, sizeof *both, lm_cancel_run);
  both->compared = compared;
  both->step.width += compared;
  return 1;
}

/* hash(slots) -> step */
static int hash(lua_State *L) {
  lm_row_hash *step = lm_push_step(L, sizeof *step, lm_row_hash_run);
  step->slots = lm_check_slots(L, 1, &step->step);
  return 1;
}

/* describe(key, state, slots, names, identity, conflicts?) -> step */
static int describe(lua_State *L) {
  lua_settop(L, 6);
  lm_describe_changes *self = lm_push_step(L, sizeof *self, lm_describe_run);
  size_t count;
  self->key = lm_check_slot(L, 1, &self->step);
  self->state = lm_check_slot(L, 2, &self->step);
  self->slots = lm_check_slots(L, 3, &self->step);
  self->names = lm_check_texts(L, 4, &self->step, &count);
  self->identity = lm_check_slots(L, 5, &self->step);
  self->conflicts = lua_isnil(L, 6) ? LM_NO_SLOT : lm_check_slot(L, 6, &self->step);
  luaL_argcheck(L, count == self->slots.count, 4, "wrong count of names");
  return 1;
}

int luaopen_lm_core_change(lua_State *L) {
  static const luaL_Reg functions[] = {{"collect", collect},
                                       {"order", order},
                                       {"patch", patch},
                                       {"difference", difference},
                                       {"one_a_key", one_a_key},
                                       {"repeats", repeats},
                                       {"decode_among", decode_among},
                                       {"cancel", cancel},
                                       {"hash", hash},
                                       {"describe", describe},
                                       {NULL, NULL}};
  luaL_newlib(L, functions);
  return 1;
}
