# make format, make lint and make typecheck. FILES=... limits each to some files or folders.
FILES = core lua spec examples
TOOLS ?= $(HOME)/.cache/lm-tools
STYLUA = $(TOOLS)/stylua/node_modules/@johnnymorganz/stylua
LUALS = $(TOOLS)/luals/bin/lua-language-server

found = $(sort $(filter $(1),$(shell find $(wildcard $(FILES)) /dev/null -type f)))
C_FILES = $(call found,%.c %.cc %.h)
LUA_FILES = $(call found,%.lua)
clang_format = $(if $(C_FILES),clang-format $(1) $(C_FILES))
stylua = NODE_PATH=$(TOOLS)/stylua/node_modules node .ci/stylua.cjs $(1) $(LUA_FILES)

.PHONY: format lint lint-lua lint-layout lint-c typecheck linters

linters: $(BUILD)/packages
	@.ci/install clang-format clang-tidy lua-check

$(STYLUA):
	@command -v npm >/dev/null || .ci/install npm
	npm install --silent --prefix $(TOOLS)/stylua @johnnymorganz/stylua@2.6.0

$(LUALS):
	micromamba create -qy -p $(TOOLS)/luals -c conda-forge lua-language-server=3.17

format: linters | $(STYLUA)
	@$(call clang_format,-i)
	@$(call stylua,--write)

lint: linters | $(STYLUA)
	+@$(SUBMAKE) --keep-going --output-sync lint-lua lint-layout lint-c

lint-lua:
	@$(if $(LUA_FILES),luacheck --quiet --no-color $(LUA_FILES))

lint-layout:
	@$(call clang_format,--dry-run --Werror)
	@$(call stylua,--check)

# A stamp a file, so that only what changed is checked again. Headers are checked where included.
lint-c: $(patsubst %,$(BUILD)/tidy/%.ok,$(call found,%.c %.cc))
	@:

$(BUILD)/tidy/%.ok: STANDARD = $(if $(filter %.cc,$<),c++17,c11)
$(BUILD)/tidy/%.ok: % .clang-tidy
	@mkdir -p $(@D)
	@$(CC) -std=$(STANDARD) $(CPPFLAGS) -MM -MP -MT $@ -MF $(@:.ok=.d) $<
	@clang-tidy --quiet $< -- -std=$(STANDARD) $(CPPFLAGS) $(WARNINGS) -fno-caret-diagnostics
	@touch $@

-include $(wildcard $(BUILD)/tidy/*/*/*.d)

# The checker always reads all of lua/, for the types; its findings are then narrowed to FILES.
typecheck: | $(LUALS)
	@mkdir -p $(BUILD)/typecheck
	@$(LUALS) --check lua --checklevel Warning --configpath $(CURDIR)/.luarc.json \
	  --logpath $(BUILD)/typecheck | sed 's/\x1b\[[0-9;]*m//g; s/\r/\n/g' > $(BUILD)/typecheck/report
	@grep -q '^Diagnosis complete' $(BUILD)/typecheck/report || { cat $(BUILD)/typecheck/report; false; }
	@! grep -E '^($(subst $() ,|,$(strip $(FILES))))[^ ]*:[0-9]+ \[' $(BUILD)/typecheck/report
	@echo "No type problems."
