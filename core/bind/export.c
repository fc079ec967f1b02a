/* lm.core.export: what writing to a database needs done to every row. */
#include "bind/bind.h"

#include "export/checksum.h"
#include "export/insert.h"

/* checksum(slots) -> step */
static int new_checksum(lua_State *L) {
  lm_checksum *checksum = lm_push_step(L, sizeof *checksum, lm_checksum_run);
  checksum->slots = lm_check_slots(L, 1, &checksum->step);
  lm_step_counters(L, &checksum->step, 2);
  return 1;
}

/* insert(database, sql, affinities, batch) */
static int insert(lua_State *L) {
  lm_database *database = lm_check_object(L, 1, LM_DATABASE_CLASS);
  const char *sql = luaL_checkstring(L, 2), *affinities = luaL_checkstring(L, 3);
  lm_batch *batch = lm_check_batch(L, 4);
  luaL_argcheck(L, batch->width >= strlen(affinities), 4, "a slot for each column expected");
  lm_error err;
  lm_check(L, lm_insert(database, sql, affinities, batch, &err), &err);
  return 0;
}

/* has_orphans(database) -> boolean */
static int has_orphans(lua_State *L) {
  const lm_database *database = lm_check_object(L, 1, LM_DATABASE_CLASS);
  int unresolved = 0, most;
  sqlite3_db_status(database->handle, SQLITE_DBSTATUS_DEFERRED_FKS, &unresolved, &most, false);
  lua_pushboolean(L, unresolved);
  return 1;
}

int luaopen_lm_core_export(lua_State *L) {
  static const luaL_Reg functions[] = {
      {"checksum", new_checksum}, {"insert", insert}, {"has_orphans", has_orphans}, {NULL, NULL}};
  luaL_newlib(L, functions);
  return 1;
}
