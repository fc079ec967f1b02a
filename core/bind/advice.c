#include "base/advice.h"
#include "bind/bind.h"

int luaopen_lm_core_advice(lua_State *L) {
  lua_newtable(L);
  lua_pushliteral(L, LM_FOLD_ADVICE);
  lua_setfield(L, -2, "fold");
  lua_pushliteral(L, LM_TOTALS_ADVICE);
  lua_setfield(L, -2, "totals");
  lua_pushliteral(L, LM_ENCODING_ADVICE);
  lua_setfield(L, -2, "encoding");
  return 1;
}
