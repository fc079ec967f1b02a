rockspec_format = "3.0"
package = "lm"
version = "0.1.0-1"

-- `luarocks make` builds the checkout that it is run in. `make rock` puts that checkout's address here.
source = { url = "git+file:///usr/local/src/lm" }

description = {
  summary = "Lands files and tables, fuses them with every disagreement kept, and joins without guessing.",
  license = "MIT",
}

supported_platforms = { "linux" }
dependencies = { "lua >= 5.4, < 5.5", "luafilesystem >= 1.8", "argparse >= 0.7" }

build = {
  type = "make",
  variables = { LUA = "$(LUA)", LUA_INCDIR = "$(LUA_INCDIR)" },
  install_variables = {
    PREFIX = "$(PREFIX)",
    BINDIR = "$(BINDIR)",
    LUADIR = "$(LUADIR)",
    LIBDIR = "$(LIBDIR)",
    FINAL_LUADIR = "$(SCRIPTS_DIR)/../share/lua/5.4",
    FINAL_LIBDIR = "$(SCRIPTS_DIR)/../lib/lua/5.4",
  },
}
