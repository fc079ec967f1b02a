/* lm.core.audit: what `lm check` asks of rows. */
#include "bind/bind.h"

#include "store/audit.h"

/* ids(slot) -> step */
static int ids(lua_State *L) {
  lm_audit *audit = lm_push_step(L, sizeof *audit, lm_audit_run);
  audit->slot = lm_check_slot(L, 1, &audit->step);
  lm_step_counters(L, &audit->step, LM_AUDIT_COUNTS);
  return 1;
}

int luaopen_lm_core_audit(lua_State *L) {
  static const luaL_Reg functions[] = {{"ids", ids}, {NULL, NULL}};
  luaL_newlib(L, functions);
  return 1;
}
