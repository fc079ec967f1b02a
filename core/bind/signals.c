/* lm.core.signals: what the program, as opposed to the library, does about signals. */
#include "bind/bind.h"

#include <poll.h>
#include <signal.h>
#include <stdatomic.h>
#include <sys/time.h>
#include <unistd.h>

static lua_State *_Atomic interruptible;
static atomic_bool pressed, patient;

enum { GRACE_MICROSECONDS = 500000, INTERRUPTED = 130 };

/* A store and an export survive the end of the process at any moment, so a phase that does not
 * come back to Lua in time is not waited for. */
static void on_grace_over(int number) {
  static const char note[] = "Interrupted.\n";
  (void)number;
  (void)!write(STDERR_FILENO, note, sizeof note - 1);
  _exit(INTERRUPTED);
}

static void raise_interruption(lua_State *L, lua_Debug *unused) {
  (void)unused;
  lua_sethook(L, NULL, 0, 0);
  lm_raise(L, &(lm_error){LM_EBUSY, "interrupted"});
}

/* Setting a hook is the one thing that Lua allows a signal handler. */
static void on_interrupt(int number) {
  (void)number;
  pressed = true;
  if (!patient)
    setitimer(ITIMER_REAL, &(struct itimerval){.it_value.tv_usec = GRACE_MICROSECONDS}, NULL);
  lua_sethook(interruptible, raise_interruption, LUA_MASKCALL | LUA_MASKRET | LUA_MASKCOUNT, 1);
}

/* Unlike SIG_IGN, a handler is not passed on to the programs that a hook starts. */
static void on_refused_write(int number) {
  (void)number;
}

/* catch(patient?) */
static int catch_signals(lua_State *L) {
  interruptible = L;
  pressed = false;
  patient = lua_toboolean(L, 1);
  struct sigaction interrupt = {.sa_handler = on_interrupt, .sa_flags = (int)SA_RESETHAND};
  struct sigaction refused_write = {.sa_handler = on_refused_write};
  struct sigaction grace_over = {.sa_handler = on_grace_over};
  if (sigaction(SIGALRM, &grace_over, NULL) || sigaction(SIGINT, &interrupt, NULL) ||
      sigaction(SIGPIPE, &refused_write, NULL) || sigaction(SIGXFSZ, &refused_write, NULL))
    return luaL_error(L, "cannot catch signals");
  return 0;
}

/* interrupted() -> boolean */
static int interrupted(lua_State *L) {
  lua_pushboolean(L, pressed);
  return 1;
}

/* await_input() -> boolean */
static int await_input(lua_State *L) {
  struct pollfd input = {.fd = STDIN_FILENO, .events = POLLIN};
  lua_pushboolean(L, poll(&input, 1, -1) > 0);
  return 1;
}

int luaopen_lm_core_signals(lua_State *L) {
  static const luaL_Reg functions[] = {{"catch", catch_signals},
                                       {"interrupted", interrupted},
                                       {"await_input", await_input},
                                       {NULL, NULL}};
  luaL_newlib(L, functions);
  return 1;
}
