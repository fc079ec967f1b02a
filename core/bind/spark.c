/* lm.core.spark: what a Spark job needs that Lua lacks. */
#include "bind/bind.h"

#include "spark/deal.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <spawn.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

/* deal(key, tasks) -> step */
static int new_deal(lua_State *L) {
  size_t tasks = lm_check_size(L, 2);
  luaL_argcheck(L, tasks > 0, 2, "out of range");
  lm_deal *deal = lm_push_map(L, sizeof *deal, LM_BIGINT, lm_deal_cell);
  deal->tasks = tasks;
  return 1;
}

/* Returns an errno. */
static int spawn(pid_t *child, const char **words, const char *log) {
  posix_spawn_file_actions_t files;
  int failure = posix_spawn_file_actions_init(&files);
  if (failure)
    return failure;
  failure = posix_spawn_file_actions_addopen(&files, STDOUT_FILENO, log, O_WRONLY | O_CREAT, 0600);
  if (!failure)
    failure = posix_spawn_file_actions_adddup2(&files, STDOUT_FILENO, STDERR_FILENO);
  if (!failure)
    failure = posix_spawn(child, words[0], &files, NULL, (char *const *)words, environ);
  posix_spawn_file_actions_destroy(&files);
  return failure;
}

/* run(words, log) -> succeeded | nil, message */
static int run(lua_State *L) {
  const char *log = luaL_checkstring(L, 2), **words = lm_check_strings(L, 1);
  luaL_argcheck(L, words[0], 1, "no program");
  pid_t child;
  int status;
  if ((errno = spawn(&child, words, log)))
    return luaL_fileresult(L, 0, words[0]);
  bool ended = waitpid(child, &status, 0) == child;
  if (!ended)
    (void)kill(child, SIGTERM);
  lua_pushboolean(L, ended && status == 0);
  return 1;
}

/* folder(prefix) -> path | nil, message */
static int folder(lua_State *L) {
  char path[PATH_MAX];
  int size = snprintf(path, sizeof path, "%sXXXXXX", luaL_checkstring(L, 1));
  errno = ENAMETOOLONG;
  if (size >= PATH_MAX || !mkdtemp(path))
    return luaL_fileresult(L, 0, NULL);
  lua_pushstring(L, path);
  return 1;
}

/* copy_rights(from, to) -> true | nil, message */
static int copy_rights(lua_State *L) {
  const char *from = luaL_checkstring(L, 1), *to = luaL_checkstring(L, 2);
  struct stat model;
  if (stat(from, &model))
    return luaL_fileresult(L, 0, NULL);
  bool same_group = !chown(to, model.st_uid, model.st_gid) || !chown(to, (uid_t)-1, model.st_gid);
  return luaL_fileresult(L, !chmod(to, model.st_mode & (same_group ? 07777 : 0707)), NULL);
}

int luaopen_lm_core_spark(lua_State *L) {
  static const luaL_Reg functions[] = {{"deal", new_deal},
                                       {"run", run},
                                       {"folder", folder},
                                       {"copy_rights", copy_rights},
                                       {NULL, NULL}};
  luaL_newlib(L, functions);
  return 1;
}
