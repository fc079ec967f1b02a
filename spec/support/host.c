/* `host SCRIPT ARG...`: a Lua interpreter to link a sanitizer's runtime into. It always closes its
 * state before it ends, so that what a finalizer forgets shows as a leak. */
#include <lauxlib.h>
#include <lua.h>
#include <lualib.h>
#include <setjmp.h>
#include <stdio.h>

/* Debian's liblua raises through this fortified longjmp, which ThreadSanitizer cannot follow. */
void fortified_longjmp(jmp_buf place, int value) __asm__("__longjmp_chk");
void fortified_longjmp(jmp_buf place, int value) {
  _longjmp(place, value);
}

static const char *const run_script = "local exit = os.exit\n"
                                      "function os.exit(status) exit(status, true) end\n"
                                      "assert(loadfile(arg[0]))(table.unpack(arg))";

int main(int argc, char **argv) {
  lua_State *L = luaL_newstate();
  if (!L)
    return 1;
  luaL_openlibs(L);
  lua_gc(L, LUA_GCGEN, 0, 0);
  lua_newtable(L);
  for (int i = 0; i < argc; i++) {
    lua_pushstring(L, argv[i]);
    lua_rawseti(L, -2, i - 1);
  }
  lua_setglobal(L, "arg");
  int failed = luaL_dostring(L, run_script);
  if (failed)
    fprintf(stderr, "%s\n", luaL_tolstring(L, -1, NULL));
  lua_close(L);
  return failed;
}
