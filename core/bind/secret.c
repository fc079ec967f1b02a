/* lm.core.secret: tokens and digests. It is loaded, with Nettle, on first use. */
#include "bind/bind.h"

#include <nettle/base16.h>
#include <nettle/base64.h>
#include <nettle/memops.h>
#include <nettle/sha2.h>
#include <sys/random.h>

/* token() -> hex */
static int token(lua_State *L) {
  uint8_t bytes[24];
  char hex[BASE16_ENCODE_LENGTH(sizeof bytes)];
  if (getentropy(bytes, sizeof bytes))
    lm_raise(L, &(lm_error){LM_EIO, "the system gives no random bytes for a token"});
  base16_encode_update(hex, sizeof bytes, bytes);
  lua_pushlstring(L, hex, sizeof hex);
  return 1;
}

/* digest(bytes) -> base64 */
static int digest(lua_State *L) {
  size_t size;
  const uint8_t *bytes = (const uint8_t *)luaL_checklstring(L, 1, &size);
  struct sha256_ctx state;
  uint8_t sum[SHA256_DIGEST_SIZE];
  char text[BASE64_ENCODE_RAW_LENGTH(sizeof sum)];
  sha256_init(&state);
  sha256_update(&state, size, bytes);
  sha256_digest(&state, sizeof sum, sum);
  base64_encode_raw(text, sizeof sum, sum);
  lua_pushlstring(L, text, sizeof text);
  return 1;
}

/* same(a, b) -> boolean */
static int same(lua_State *L) {
  size_t size, other_size;
  const char *one = luaL_checklstring(L, 1, &size), *other = luaL_checklstring(L, 2, &other_size);
  lua_pushboolean(L, size == other_size && memeql_sec(one, other, size));
  return 1;
}

int luaopen_lm_core_secret(lua_State *L) {
  static const luaL_Reg functions[] = {
      {"token", token}, {"digest", digest}, {"same", same}, {NULL, NULL}};
  luaL_newlib(L, functions);
  return 1;
}
