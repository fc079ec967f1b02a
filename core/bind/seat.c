/* The Lua states in which threads call a pure function. Each is made when a thread first needs it.
 */
#include "bind/caller.h"

#include <lualib.h>

/* A state is small, so it may grow to this percentage between collections. */
enum { GC_PAUSE = 400 };

/* (call, seat, batch, callee?) -> callee */
static int run_protected(lua_State *L) {
  lm_call *call = lua_touserdata(L, 1);
  if (lua_isnil(L, 4)) {
    luaL_openlibs(L);
    lua_gc(L, LUA_GCINC, GC_PAUSE, 0, 0);
    if (luaL_loadbuffer(L, call->recipe.text, call->recipe.size, "=copy") != LUA_OK)
      lua_error(L);
    lua_call(L, 0, 1);
    lua_replace(L, 4);
  }
  lm_call_on_batch(L, 4, call, lua_touserdata(L, 2), lua_touserdata(L, 3));
  return 1;
}

static lm_status run_seated(lm_call *call, lm_seat *seat, lm_batch *batch, lm_error *err) {
  lua_State *L = seat->L = seat->L ? seat->L : lua_newstate(lm_recycle, &seat->recycler);
  if (!L)
    return lm_no_memory(err);
  lua_settop(L, 1);
  lua_pushcfunction(L, run_protected);
  lua_pushlightuserdata(L, call);
  lua_pushlightuserdata(L, seat);
  lua_pushlightuserdata(L, batch);
  lua_rotate(L, 1, -1);
  if (lua_pcall(L, 4, 1, 0) == LUA_OK)
    return LM_OK;
  const char *message = lua_type(L, 1) == LUA_TSTRING ? lua_tostring(L, 1) : "out of memory";
  lm_describe(err, LM_EIO, "%s cannot run: %s", call->label, message);
  lua_settop(L, 0);
  return LM_EIO;
}

lm_status lm_call_run(lm_step *step, lm_batch *batch, lm_error *err) {
  lm_call *call = (lm_call *)step;
  size_t at = 0;
  while (atomic_exchange(&call->seats[at].busy, true))
    at = (at + 1) % LM_MAX_THREADS;
  lm_status status = run_seated(call, &call->seats[at], batch, err);
  atomic_store(&call->seats[at].busy, false);
  return status;
}

void lm_call_close(lm_step *step) {
  lm_call *call = (lm_call *)step;
  for (size_t at = 0; at < LM_MAX_THREADS; at++) {
    if (call->seats[at].L)
      lua_close(call->seats[at].L);
    lm_arena_free(&call->seats[at].recycler.arena);
    lm_memo_close(&call->seats[at].memo);
  }
}
