/* lm.core.httpd: the HTTP server, each of whose workers is a Lua state of its own. It is loaded,
 * with libmicrohttpd, on first use. */
#include "bind/bind.h"

#include "base/clock.h"
#include "serve/server.h"

#include <lualib.h>

#define SERVER "lm.server"

/* What a worker runs first, and its arguments; and how long it may take over a request. */
typedef struct {
  size_t seconds, count;
  lm_cell words[];
} program;

typedef struct {
  lm_server *server;
  const lm_asking *asking;
  struct MHD_Response *response;
  unsigned status;
  double deadline;
  bool given_up;
} exchange;

static _Thread_local exchange *current;

static void give_up_if_due(lua_State *L, lua_Debug *unused) {
  (void)unused;
  if (current->given_up || (!current->server->stopping && lm_seconds() < current->deadline))
    return;
  lm_error err = {LM_EBUSY, "the server is stopping"};
  const program *start = current->server->context;
  if (!current->server->stopping)
    (void)lm_fail(&err, LM_EBUSY,
                  "stopped after %zu s; ask for less, or give lm serve a longer --timeout",
                  start->seconds);
  current->given_up = true;
  lm_raise(L, &err);
}

/* Pushes the function that the program returned, having run it if this state has not. */
static void push_handler(lua_State *L, lm_server *server) {
  if (lua_getfield(L, LUA_REGISTRYINDEX, SERVER) == LUA_TFUNCTION)
    return;
  const program *start = server->context;
  luaL_openlibs(L);
  if (luaL_loadbuffer(L, start->words[0].text, start->words[0].size, "=worker") != LUA_OK)
    lua_error(L);
  luaL_checkstack(L, (int)start->count, NULL);
  for (size_t i = 1; i < start->count; i++)
    lua_pushlstring(L, start->words[i].text, start->words[i].size);
  lua_call(L, (int)start->count - 1, 1);
  lua_pushvalue(L, -1);
  lua_setfield(L, LUA_REGISTRYINDEX, SERVER);
}

static void set_text(lua_State *L, const char *name, const char *text) {
  lua_pushstring(L, text);
  lua_setfield(L, -2, name);
}

static enum MHD_Result add_parameter(void *state, enum MHD_ValueKind kind, const char *name,
                                     size_t name_size, const char *value, size_t value_size) {
  (void)kind;
  lua_State *L = state;
  lua_newtable(L);
  lua_pushlstring(L, name, name_size);
  lua_setfield(L, -2, "name");
  lua_pushlstring(L, value, value_size);
  lua_setfield(L, -2, "value");
  lua_rawseti(L, -2, (lua_Integer)lua_rawlen(L, -2) + 1);
  return MHD_YES;
}

static void push_request(lua_State *L, const lm_asking *asking) {
  struct MHD_Connection *connection = asking->connection;
  lua_newtable(L);
  set_text(L, "method", asking->method);
  set_text(L, "path", asking->path);
  set_text(L, "host", MHD_lookup_connection_value(connection, MHD_HEADER_KIND, "Host"));
  set_text(L, "authorization",
           MHD_lookup_connection_value(connection, MHD_HEADER_KIND, "Authorization"));
  lua_pushboolean(L, asking->has_body);
  lua_setfield(L, -2, "has_body");
  lua_newtable(L);
  MHD_get_connection_values_n(connection, MHD_GET_ARGUMENT_KIND, add_parameter, L);
  lua_setfield(L, -2, "parameters");
}

static int run_exchange(lua_State *L) {
  exchange *turn = lua_touserdata(L, 1);
  push_handler(L, turn->server);
  push_request(L, turn->asking);
  turn->deadline = lm_seconds() + (double)((const program *)turn->server->context)->seconds;
  lua_sethook(L, give_up_if_due, LUA_MASKCALL, 0);
  lua_call(L, 1, 3);
  size_t size;
  const char *body = luaL_checklstring(L, -1, &size);
  turn->status = (unsigned)luaL_checkinteger(L, -3);
  turn->response = lm_check_memory(
      L, MHD_create_response_from_buffer(size, (void *)body, MHD_RESPMEM_MUST_COPY));
  int headers = lua_absindex(L, -2);
  luaL_checktype(L, headers, LUA_TTABLE);
  for (lua_pushnil(L); lua_next(L, headers); lua_pop(L, 1))
    if (!MHD_add_response_header(turn->response, luaL_checkstring(L, -2), luaL_checkstring(L, -1)))
      lm_check_memory(L, NULL);
  return 0;
}

static struct MHD_Response *answer(lm_server *server, void **worker, const lm_asking *asking,
                                   unsigned *status) {
  lua_State *L = *worker = *worker ? *worker : luaL_newstate();
  if (!L)
    return NULL;
  exchange turn = {.server = server, .asking = asking};
  current = &turn;
  lua_pushcfunction(L, run_exchange);
  lua_pushlightuserdata(L, &turn);
  if (lua_pcall(L, 1, 0, 0) != LUA_OK && turn.response) {
    MHD_destroy_response(turn.response);
    turn.response = NULL;
  }
  lua_sethook(L, NULL, 0, 0);
  lua_settop(L, 0);
  current = NULL;
  if (turn.given_up) { /* It may have been stopped anywhere, even while it was cleaning up. */
    lua_close(L);
    *worker = NULL;
  }
  *status = turn.status;
  return turn.response;
}

static void dismiss(void *worker) {
  lua_close(worker);
}

/* start(port, seconds, source, ...) -> server, port */
static int start(lua_State *L) {
  size_t port = lm_check_size(L, 1), seconds = lm_check_size(L, 2),
         count = (size_t)lua_gettop(L) - 2;
  luaL_checkstring(L, 3);
  void **owner = lm_push_owner(L, SERVER, NULL);
  lm_server *server = *owner = lm_check_memory(L, lm_server_new(answer, dismiss));
  lm_arena *arena = &server->shared.arena;
  program *first = lm_check_memory(L, lm_alloc(arena, 1, sizeof *first + count * sizeof(lm_cell)));
  for (first->count = 0; first->count < count; first->count++) {
    size_t size;
    const char *word = luaL_checklstring(L, (int)first->count + 3, &size);
    first->words[first->count] =
        lm_text(lm_check_memory(L, lm_arena_copy(arena, word, size)), size);
  }
  first->seconds = seconds;
  server->context = first;
  lm_error err;
  lm_check(L, lm_server_listen(server, (unsigned)port, &err), &err);
  lua_pushinteger(L, server->port);
  return 2;
}

int luaopen_lm_core_httpd(lua_State *L) {
  static const luaL_Reg functions[] = {{"start", start}, {NULL, NULL}};
  luaL_newlib(L, functions);
  return 1;
}
