# make install, make uninstall and make rock.
PREFIX ?= /usr/local
BINDIR = $(PREFIX)/bin
LUADIR = $(PREFIX)/share/lua/5.4
LIBDIR = $(PREFIX)/lib/lua/5.4
DATADIR = $(PREFIX)/share
# Where the program looks for them. LuaRocks moves the modules once they are installed.
FINAL_LUADIR = $(LUADIR)
FINAL_LIBDIR = $(LIBDIR)

# $(call at,PATH) is where that is written, as a word of the shell.
at = '$(DESTDIR)$(1)'
PROGRAM = $(call at,$(BINDIR)/lm)
EXTENSION = $(call at,$(PREFIX)/lib/lm_sqlite.so)
MANUAL = $(call at,$(DATADIR)/man/man1/lm.1)
BASH_COMPLETION = $(call at,$(DATADIR)/bash-completion/completions/lm)
ZSH_COMPLETION = $(call at,$(DATADIR)/zsh/site-functions/_lm)
DEFINITIONS = $(call at,$(DATADIR)/lm/definitions)
DOCUMENTS = $(call at,$(DATADIR)/doc/lm)
INSTALLED = $(PROGRAM) $(EXTENSION) $(MANUAL) $(BASH_COMPLETION) $(ZSH_COMPLETION) $(DOCUMENTS) \
  $(DEFINITIONS) $(call at,$(LUADIR)/lm.lua) $(call at,$(LUADIR)/lm) \
  $(call at,$(LIBDIR)/lm.so) $(call at,$(LIBDIR)/lm)

# $(call generate,TOOL,FILE) installs the text that lua/tools/TOOL.lua returns.
generate = text=$$($(RUN_LUA) -e 'io.write(require "tools.$(1)"())') && \
  printf '%s\n' "$$text" | install -D -m 644 /dev/stdin $(2)
# $(call copy,FILES,FOLDER)
copy = umask 022 && mkdir -p $(2) && cp -R --no-preserve=mode $(1) $(2)

.PHONY: install uninstall absolute-prefix rock

absolute-prefix:
	@$(if $(filter /%,$(firstword $(PREFIX))),,$(error PREFIX is "$(PREFIX)"; give a path from /, such as $$HOME/.local))

# What an earlier version left goes first, since every file in a folder of definitions counts.
install: absolute-prefix program
	@rm -rf $(INSTALLED)
	@$(call copy,$(BUILD)/lua/.,$(call at,$(LUADIR)))
	@$(call copy,$(BUILD)/lib/lm.so $(BUILD)/lib/lm,$(call at,$(LIBDIR)))
	@install -D -m 644 $(BUILD)/lib/lm_sqlite.so $(EXTENSION)
	@$(call launcher,$(FINAL_LUADIR),$(FINAL_LIBDIR)) | install -D -m 755 /dev/stdin $(PROGRAM)
	@$(call generate,manual,$(MANUAL))
	@$(call generate,bash,$(BASH_COMPLETION))
	@$(call generate,zsh,$(ZSH_COMPLETION))
	@$(call generate,definitions,$(DEFINITIONS)/lm.lua)
	@$(call copy,lua/meta/value.lua lua/meta/key.lua,$(DEFINITIONS))
	@$(call copy,README.md LICENSE docs examples,$(DOCUMENTS))
	@echo Installed $(PROGRAM).

uninstall: absolute-prefix
	@rm -rf $(INSTALLED)
	@[ ! -d $(call at,$(DATADIR)/lm) ] || rmdir --ignore-fail-on-non-empty $(call at,$(DATADIR)/lm)

# A rockspec whose source is this checkout's last commit, and the source rock that it gives.
ROCKSPEC = $(notdir $(wildcard rocks/*.rockspec))
rock:
	@.ci/install luarocks git zip unzip
	@rm -rf $(BUILD)/rock && mkdir -p $(BUILD)/rock
	@sed 's|git+file://[^"]*|git+file://$(CURDIR)|' rocks/$(ROCKSPEC) > $(BUILD)/rock/$(ROCKSPEC)
	@cd $(BUILD)/rock && luarocks --lua-version 5.4 pack $(ROCKSPEC)
