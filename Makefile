BUILD ?= build
LUA ?= lua5.4
OPT ?= -O2 -g

WARNINGS = -Wall -Wextra -Wpedantic -Wshadow -Wconversion -Wno-sign-conversion -Werror
COMMON = $(OPT) $(WARNINGS) -fPIC -fno-semantic-interposition -pthread -MMD -MP
CPPFLAGS += -Icore -D_GNU_SOURCE -isystem /usr/include/lua5.4 -isystem /usr/include/postgresql
# Pool threads outlive a Lua state, so the library is never unloaded.
LINK = $(OPT) -shared -pthread -Wl,-Bsymbolic,-z,nodelete,--as-needed
LIBS = -lsqlite3 -lcsv -lcctz -lutf8proc -lxxhash -lgmp -lpcre2-8 -lz -lstdc++ -lm

# A module over a heavy library is a file of its own, loaded on first use. Each is declared in a
# core/*/NAME.mk that adds NAME to MODULES and sets NAME_SOURCES and NAME_LIBS.
include $(wildcard core/*/*.mk)
MODULE_SOURCES = $(foreach module,$(MODULES),$($(module)_SOURCES))
SOURCES = $(filter-out $(MODULE_SOURCES),$(wildcard core/*/*.c core/*/*.cc))
objects = $(patsubst %,$(BUILD)/obj/%.o,$(1))

.PHONY: all clean
all: $(BUILD)/bin/lm $(BUILD)/lib/lm.so $(MODULES:%=$(BUILD)/lib/lm/core/%.so)

$(BUILD)/obj/%.c.o: %.c
	@mkdir -p $(@D)
	@echo "cc $<"
	@$(CC) -std=c11 $(CPPFLAGS) $(COMMON) $(CFLAGS) -c $< -o $@

$(BUILD)/obj/%.cc.o: %.cc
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

$(BUILD)/bin/lm: Makefile
	@mkdir -p $(@D)
	@printf '%s\n' '#!$(shell command -v $(LUA))' \
	  'package.path = [[$(CURDIR)/lua/?.lua;]] .. package.path' \
	  'package.cpath = [[$(abspath $(BUILD))/lib/?.so;]] .. package.cpath' \
	  'os.exit(require("lm.cli.main")(arg))' > $@
	@chmod +x $@

clean:
	rm -rf $(BUILD)

-include $(wildcard $(BUILD)/obj/core/*/*.d)
