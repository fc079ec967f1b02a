BUILD ?= build
LUA ?= lua5.4
# What runs the program and the specs.
HOST = $(LUA)
LUA_INCDIR ?= /usr/include/lua5.4
OPT ?= -O2 -g

# Debian's packages. Those that are missing are installed before anything is built.
PACKAGES = gcc g++ lua5.4 liblua5.4-dev lua-filesystem lua-argparse lua-readline tzdata \
  ca-certificates libcsv-dev libsqlite3-dev libcctz-dev libutf8proc-dev libpcre2-dev libxxhash-dev \
  libgmp-dev libisal-dev libcurl4-openssl-dev libpq-dev libzip-dev libexpat1-dev libyajl-dev \
  libmicrohttpd-dev nettle-dev libxlsxwriter-dev
TEST_PACKAGES = sqlite3 python3 time lua-busted lua-socket lua-sec openssl curl zip unzip postgresql chromium chromium-driver \
  zsh mandoc

# A newer compiler has new warnings, so they are errors only with WERROR=-Werror, as in CI.
WARNINGS = -Wall -Wextra -Wpedantic -Wshadow -Wconversion -Wno-sign-conversion $(WERROR)
COMMON = $(OPT) $(WARNINGS) -fPIC -fno-semantic-interposition -pthread -MMD -MP
CPPFLAGS += -Icore -D_GNU_SOURCE -isystem $(LUA_INCDIR) -isystem /usr/include/postgresql
# Pool threads outlive a Lua state, so the library is never unloaded.
LINK = $(OPT) -shared -pthread -Wl,-Bsymbolic,-z,nodelete,--as-needed
LIBS = -lsqlite3 -lcsv -lcctz -lutf8proc -lxxhash -lgmp -lpcre2-8 -lisal -lstdc++ -lm

# A module over a heavy library is a file of its own, loaded on first use. Each is declared in a
# core/*/NAME.mk that adds NAME to MODULES and sets NAME_SOURCES and NAME_LIBS.
include $(wildcard core/*/*.mk)
MODULE_SOURCES = $(foreach module,$(MODULES),$($(module)_SOURCES))
SOURCES = $(filter-out $(MODULE_SOURCES),$(wildcard core/*/*.c core/*/*.cc))
objects = $(patsubst %,$(BUILD)/obj/%.o,$(1))
# Uses every core, unless make was told how many.
SUBMAKE = $(MAKE) --no-print-directory $(if $(filter -j%,$(MAKEFLAGS)),,-j$(shell nproc))

.PHONY: program all modules demo test test-spark reference bench clean
program:
	+@$(SUBMAKE) all

all: $(BUILD)/bin/lm $(BUILD)/lib/lm.so $(MODULES:%=$(BUILD)/lib/lm/core/%.so)
	@:

$(BUILD)/packages: Makefile
	@.ci/install $(PACKAGES)
	@mkdir -p $(@D) && touch $@

$(BUILD)/obj/%.c.o: %.c | $(BUILD)/packages
	@mkdir -p $(@D)
	@echo "cc $<"
	@$(CC) -std=c11 $(CPPFLAGS) $(COMMON) $(CFLAGS) -c $< -o $@

$(BUILD)/obj/%.cc.o: %.cc | $(BUILD)/packages
	@mkdir -p $(@D)
	@echo "c++ $<"
	@$(CXX) -std=c++17 $(CPPFLAGS) $(COMMON) $(CXXFLAGS) -c $< -o $@

$(BUILD)/lib/lm.so: $(call objects,$(SOURCES))
	@mkdir -p $(@D)
	@$(CC) $(LINK) $(LDFLAGS) -Wl,-soname,lm.so $^ $(LIBS) -o $@

.SECONDEXPANSION:
.SECONDARY:
$(BUILD)/lib/lm/core/%.so: $$(call objects,$$($$*_SOURCES)) $(BUILD)/lib/lm.so
	@mkdir -p $(@D)
	@$(CC) $(LINK) $(LDFLAGS) -Wl,-rpath,'$$ORIGIN/../..' $^ $($*_LIBS) -o $@

modules: | $(BUILD)/packages
	@$(LUA) lua/tools/compile.lua lua $(BUILD)/lua

# $(call launcher,FOLDER OF lm.lua,FOLDER OF lm.so) prints the program.
launcher = printf '%s\n' "$(SHEBANG)$$(command -v $(HOST) || echo $(HOST))" \
  'package.path = [[$(1)/?.lua;]] .. package.path' \
  'package.cpath = [[$(2)/?.so;]] .. package.cpath' \
  'require "lm.cli.launch"(arg)'
SHEBANG := \#!

# It is written each time, since the checkout may have moved.
$(BUILD)/bin/lm: modules
	@mkdir -p $(@D)
	@$(call launcher,$(abspath $(BUILD))/lua,$(abspath $(BUILD))/lib) > $@.new
	@chmod +x $@.new && mv $@.new $@

demo: program
	@rm -rf $(BUILD)/demo && cp -R examples/orders $(BUILD)/demo
	@cd $(BUILD)/demo && export PATH=$(abspath $(BUILD))/bin:$$PATH LM_STORE=lm.db && \
	  for command in 'lm build orders.lua' 'lm get Order' 'lm conflicts list'; do \
	    printf '\n$$ %s\n' "$$command" && $$command || exit; \
	  done
	@printf '\nThe inputs, the store and the export are in %s.\n' $(BUILD)/demo

# SPECS=... limits the run to some files or folders.
test: program
	@.ci/install $(TEST_PACKAGES)
	@LM_BUILD=$(BUILD) $(HOST) /usr/bin/busted --output spec/support/summary.lua $(SPECS)

# The specs of spec/spark on Spark itself, which SPARK_HOME names.
test-spark: program
	@.ci/install lua-busted openjdk-17-jre-headless procps
	@for master in 'local[2]' 'local-cluster[2,1,1024]'; do \
	  echo "Spark on $$master" && LM_BUILD=$(BUILD) LM_SPARK_MASTER=$$master $(HOST) /usr/bin/busted \
	    --output spec/support/summary.lua --tags spark spec/spark || exit; \
	done

RUN_LUA = LM_BUILD=$(BUILD) LUA_PATH='lua/?.lua;;' LUA_CPATH='$(BUILD)/lib/?.so;;' $(LUA)

reference: program
	@$(RUN_LUA) -e 'local page = require "spec.support.reference"(); io.output("docs/reference.md"):write(page)'

ROWS = 1000000
RUNS = 5
bench:
	+@$(SUBMAKE) all >&2
	@.ci/install time lua-sql-sqlite3 >&2
	@$(RUN_LUA) spec/bench/run.lua '$(ONLY)' $(ROWS) $(RUNS)

clean:
	rm -rf $(BUILD)

include rocks/install.mk core/sql/extension/extension.mk .ci/lint.mk .ci/sanitize.mk .ci/delivery.mk
-include $(wildcard $(BUILD)/obj/*/*/*.d)
