/* lm.core.http: HTTP requests. It is loaded, with libcurl, on first use. */
#include "bind/bind.h"

#include "remote/http.h"

#include <time.h>

/* The field stays on the stack. */
static const char *optional_text(lua_State *L, const char *name) {
  return luaL_optstring(L, lm_field(L, 1, name), NULL);
}

static void push_headers(lua_State *L, CURL *transfer) {
  lua_newtable(L);
  for (struct curl_header *header = NULL;
       (header = curl_easy_nextheader(transfer, CURLH_HEADER, -1, header));) {
    lua_pushstring(L, header->value);
    lua_setfield(L, -2, header->name);
  }
}

/* send(request) -> body, status, headers */
static int send_request(lua_State *L) {
  luaL_checktype(L, 1, LUA_TTABLE);
  lm_request request = {.url = luaL_checkstring(L, lm_field(L, 1, "url"))};
  request.name = luaL_checkstring(L, lm_field(L, 1, "name"));
  request.timeout = (int)lm_check_size(L, lm_field(L, 1, "timeout"));
  request.headers = lm_check_strings(L, lm_field(L, 1, "headers"));
  request.body = luaL_optlstring(L, lm_field(L, 1, "body"), NULL, &request.body_size);
  request.method = optional_text(L, "method");
  request.ca_file = optional_text(L, "ca_file");
  request.signing = optional_text(L, "signing");
  request.key = optional_text(L, "key");
  request.secret = optional_text(L, "secret");
  lm_response **owner = (lm_response **)lm_push_owner(L, LM_INPUT_CLASS, NULL);
  lm_error err;
  lm_check(L, lm_http_send(&request, owner, &err), &err);
  long status = 0;
  curl_easy_getinfo((*owner)->transfer, CURLINFO_RESPONSE_CODE, &status);
  lua_pushinteger(L, status);
  push_headers(L, (*owner)->transfer);
  return 3;
}

/* text(body, limit) -> string */
static int text(lua_State *L) {
  lm_input *body = lm_check_object(L, 1, LM_INPUT_CLASS);
  size_t limit = lm_check_size(L, 2), size;
  luaL_Buffer buffer;
  lm_error err;
  lm_check(L, lm_input_fill(body, luaL_buffinitsize(L, &buffer, limit), limit, &size, &err), &err);
  luaL_pushresultsize(&buffer, size);
  return 1;
}

/* resolve(url, location) -> url | nil */
static int resolve(lua_State *L) {
  const char *base = luaL_checkstring(L, 1), *location = luaL_checkstring(L, 2);
  luaL_Buffer buffer;
  size_t room = 3 * (strlen(base) + strlen(location)) + 2, size = 0;
  char *to = luaL_buffinitsize(L, &buffer, room), *whole = NULL;
  CURLU *url = lm_check_memory(L, curl_url());
  if (!curl_url_set(url, CURLUPART_URL, base, 0) &&
      !curl_url_set(url, CURLUPART_URL, location,
                    CURLU_NON_SUPPORT_SCHEME | CURLU_URLENCODE | CURLU_ALLOW_SPACE) &&
      !curl_url_get(url, CURLUPART_URL, &whole, 0))
    size = lm_min((size_t)snprintf(to, room, "%s", whole), room - 1);
  curl_free(whole);
  curl_url_cleanup(url);
  luaL_pushresultsize(&buffer, size);
  return size > 0;
}

/* pause(milliseconds) */
static int pause_for(lua_State *L) {
  size_t milliseconds = lm_check_size(L, 1);
  nanosleep(
      &(struct timespec){(time_t)(milliseconds / 1000), (long)(milliseconds % 1000) * 1000000},
      NULL);
  return 0;
}

int luaopen_lm_core_http(lua_State *L) {
  static const luaL_Reg functions[] = {{"send", send_request},
                                       {"text", text},
                                       {"resolve", resolve},
                                       {"pause", pause_for},
                                       {NULL, NULL}};
  luaL_newlib(L, functions);
  return 1;
}
