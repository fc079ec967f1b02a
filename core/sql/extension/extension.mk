# The tables as an extension for any SQLite. The files that call SQLite are compiled once more, to
# call their host's. The linker takes what else they need from the core, which leaves Lua out.
EXTENSION_SOURCES = core/store/database.c core/store/bodies.c core/sql/extension/load.c \
  $(patsubst %,core/sql/%.c,functions module plain scan source terms value)

all: $(BUILD)/lib/lm_sqlite.so

$(BUILD)/extension/%.o: %.c | $(BUILD)/packages
	@mkdir -p $(@D)
	@$(CC) -std=c11 $(CPPFLAGS) $(COMMON) $(CFLAGS) -include sql/extension/api.h -c $< -o $@

$(BUILD)/extension/core.a: $(call objects,$(filter-out core/bind/% $(EXTENSION_SOURCES),$(SOURCES)))
	@mkdir -p $(@D) && rm -f $@
	@$(AR) qcT $@ $^

$(BUILD)/lib/lm_sqlite.so: $(EXTENSION_SOURCES:%.c=$(BUILD)/extension/%.o) $(BUILD)/extension/core.a
	@mkdir -p $(@D)
	@$(CC) $(LINK) $(LDFLAGS) -Wl,--exclude-libs,ALL $^ $(filter-out -lsqlite3,$(LIBS)) -o $@

-include $(EXTENSION_SOURCES:%.c=$(BUILD)/extension/%.d)
