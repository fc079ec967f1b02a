/* lm.core.system: the few things that Lua's own library lacks. */
#include "bind/bind.h"

#include "base/clock.h"
#include "base/recycler.h"

#include <fcntl.h>
#include <poll.h>
#include <pwd.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>
#include <utf8proc.h>
#include <xxhash.h>

/* Calls upvalue 1 with the caller's file and line before the arguments. A Lua function cannot
 * do this: `return lm.entity {...}` is a tail call, which leaves it no caller. */
static int call_located(lua_State *L) {
  int count = lua_gettop(L);
  lua_Debug caller;
  lua_pushvalue(L, lua_upvalueindex(1));
  bool known = lua_getstack(L, 1, &caller) && lua_getinfo(L, "Sl", &caller);
  lua_pushstring(L, known && caller.source[0] == '@' ? caller.source + 1 : NULL);
  lua_pushinteger(L, known ? caller.currentline : 0);
  lua_rotate(L, 1, 3);
  lua_call(L, count + 2, 1);
  return 1;
}

/* located(fn) -> function */
static int located(lua_State *L) {
  lua_settop(L, 1);
  lua_pushcclosure(L, call_located, 1);
  return 1;
}

/* recycle_memory() */
static int recycle_memory(lua_State *L) {
  static lm_recycler recycler;
  if (LM_RECYCLES)
    lua_setallocf(L, lm_recycle, &recycler);
  return 0;
}

/* clock() -> seconds */
static int monotonic_clock(lua_State *L) {
  lua_pushnumber(L, lm_seconds());
  return 1;
}

/* terminal_width(file) -> columns | nil */
static int terminal_width(lua_State *L) {
  const luaL_Stream *stream = luaL_checkudata(L, 1, LUA_FILEHANDLE);
  struct winsize size;
  if (!stream->closef || ioctl(fileno(stream->f), TIOCGWINSZ, &size))
    return 0;
  lua_pushinteger(L, size.ws_col ? size.ws_col : 80);
  return 1;
}

/* real_path(path) -> path | nil, message */
static int real_path(lua_State *L) {
  char resolved[PATH_MAX];
  const char *path = luaL_checkstring(L, 1);
  if (!realpath(path, resolved))
    return luaL_fileresult(L, 0, path);
  lua_pushstring(L, resolved);
  return 1;
}

/* touch_private(path) -> true | nil, message */
static int touch_private(lua_State *L) {
  const char *path = luaL_checkstring(L, 1);
  int file = open(path, O_CREAT | O_WRONLY | O_CLOEXEC, 0600);
  return luaL_fileresult(L, file >= 0 && !close(file), path);
}

/* writable(path) -> boolean */
static int writable(lua_State *L) {
  lua_pushboolean(L, !eaccess(luaL_checkstring(L, 1), W_OK));
  return 1;
}

/* stamp(path) -> string | nil */
static int stamp(lua_State *L) {
  struct stat file;
  if (stat(luaL_checkstring(L, 1), &file))
    return 0;
  lua_pushfstring(L, "%I %I %I.%I", (lua_Integer)file.st_ino, (lua_Integer)file.st_size,
                  (lua_Integer)file.st_ctim.tv_sec, (lua_Integer)file.st_ctim.tv_nsec);
  return 1;
}

/* sleep(milliseconds) */
static int sleep_for(lua_State *L) {
  (void)poll(NULL, 0, (int)luaL_checkinteger(L, 1));
  return 0;
}

/* hash(bytes) -> hex */
static int hash(lua_State *L) {
  size_t size;
  const char *bytes = luaL_checklstring(L, 1, &size);
  XXH128_hash_t digest = XXH3_128bits(bytes, size);
  char hex[33];
  (void)snprintf(hex, sizeof hex, "%016llx%016llx", (unsigned long long)digest.high64,
                 (unsigned long long)digest.low64);
  lua_pushstring(L, hex);
  return 1;
}

/* caseless(name) -> string */
static int caseless(lua_State *L) {
  size_t size;
  const uint8_t *name = (const uint8_t *)luaL_checklstring(L, 1, &size);
  utf8proc_option_t options = UTF8PROC_CASEFOLD | UTF8PROC_COMPOSE | UTF8PROC_STABLE;
  utf8proc_ssize_t count = utf8proc_decompose(name, (utf8proc_ssize_t)size, NULL, 0, options);
  lua_settop(L, 1);
  if (count < 0)
    return 1;
  utf8proc_int32_t *codes = lua_newuserdatauv(L, ((size_t)count + 1) * sizeof *codes, 0);
  count = utf8proc_decompose(name, (utf8proc_ssize_t)size, codes, count, options);
  count = utf8proc_reencode(codes, count, options);
  lua_pushlstring(L, (const char *)codes, (size_t)count);
  return 1;
}

/* user() -> string | nil */
static int user(lua_State *L) {
  struct passwd account, *found;
  char room[4096];
  bool known = getpwuid_r(getuid(), &account, room, sizeof room, &found) == 0 && found;
  lua_pushstring(L, known ? account.pw_name : NULL);
  return 1;
}

int luaopen_lm_core_system(lua_State *L) {
  static const luaL_Reg functions[] = {{"located", located},
                                       {"recycle_memory", recycle_memory},
                                       {"user", user},
                                       {"clock", monotonic_clock},
                                       {"terminal_width", terminal_width},
                                       {"real_path", real_path},
                                       {"touch_private", touch_private},
                                       {"writable", writable},
                                       {"hash", hash},
                                       {"stamp", stamp},
                                       {"sleep", sleep_for},
                                       {"caseless", caseless},
                                       {NULL, NULL}};
  luaL_newlib(L, functions);
  return 1;
}
