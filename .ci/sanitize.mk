# make sanitize and make fuzz. Each builds the core again with clang, in a folder of its own.
FUZZ_OPTIONS ?= -max_total_time=600
FUZZERS = $(basename $(notdir $(wildcard spec/fuzz/*.c)))

SANITIZE_address = address,undefined
SANITIZE_thread = thread
SANITIZE_fuzz = address,undefined,fuzzer-no-link
# Instrumented loops cannot always be unrolled as their pragmas ask, which clang would warn of.
instrumented = $(SUBMAKE) BUILD=$(BUILD)/$(1) CC=clang CXX=clang++ HOST=$(abspath $(BUILD)/$(1)/bin/host) \
  OPT='-O1 -g -fno-omit-frame-pointer -fsanitize=$(SANITIZE_$(1)) -fno-sanitize-recover=all -Wno-pass-failed'

.PHONY: clang sanitize sanitize-address sanitize-thread fuzz $(FUZZERS:%=fuzz-%)

clang: $(BUILD)/packages
	@.ci/install clang libclang-rt-dev llvm

$(BUILD)/bin/host: spec/support/host.c
	@mkdir -p $(@D)
	@$(CXX) -x c -std=c11 $(CPPFLAGS) $(OPT) $(WARNINGS) -rdynamic $< -llua5.4 -o $@

sanitize: sanitize-address sanitize-thread

# The thread sanitizer is slow, so it gets the specs in which threads share something.
sanitize-thread: export SPECS ?= $(addprefix spec/,flow_spec.lua memory_spec.lua change derive entity hooks hub \
  join read report resolve serve sources/json_spec.lua sources/xlsx_spec.lua sql/plan_spec.lua store/tail_spec.lua write \
  probe_spec.lua sql/coded_spec.lua sql/ranked_spec.lua sql/units_spec.lua)

# Reports go to files, so that one is not lost when a spec expects its child process to fail.
sanitize-address sanitize-thread: REPORTS = $(abspath $(BUILD))/$*/reports
sanitize-address sanitize-thread: sanitize-%: clang program
	+@$(call instrumented,$*) $(BUILD)/$*/bin/host all
	@rm -rf $(REPORTS) && mkdir $(REPORTS)
	@export $(foreach tool,ASAN TSAN UBSAN,$(tool)_OPTIONS=log_path=$(REPORTS)/report:$(SANITIZER_OPTIONS)); \
	  $(call instrumented,$*) test; status=$$?; ! grep -rh '' $(REPORTS) && exit $$status

# Clang 14 guesses where a loaded library's thread-local memory lies, and dies when it guesses wrong.
SANITIZER_OPTIONS = exitcode=99:print_stacktrace=1:atexit_sleep_ms=0:intercept_tls_get_addr=0

fuzz: $(FUZZERS:%=fuzz-%)

# The corpus grows from run to run. An input that fails is left beside the fuzzer.
$(FUZZERS:%=fuzz-%): fuzz-%: fuzzers
	@mkdir -p $(BUILD)/fuzz/corpus/$*
	$(BUILD)/fuzz/bin/fuzz-$* $(FUZZ_OPTIONS) -timeout=25 -verbosity=0 -print_final_stats=1 \
	  -artifact_prefix=$(BUILD)/fuzz/bin/$*- $(addprefix -dict=,$(wildcard spec/fuzz/$*.dict)) \
	  $(BUILD)/fuzz/corpus/$* $(wildcard spec/fuzz/$*/)

.PHONY: fuzzers
fuzzers: clang
	+@$(call instrumented,fuzz) $(FUZZERS:%=$(BUILD)/fuzz/bin/fuzz-%)

$(BUILD)/lib/core.a: $(call objects,$(filter-out core/bind/%,$(SOURCES) $(MODULE_SOURCES)))
	@mkdir -p $(@D) && rm -f $@
	@$(AR) qc $@ $^

$(BUILD)/bin/fuzz-%: $(BUILD)/obj/spec/fuzz/%.c.o $(BUILD)/lib/core.a
	@mkdir -p $(@D)
	@$(CXX) $(OPT) -fsanitize=fuzzer $^ $(LIBS) $(foreach module,$(MODULES),$($(module)_LIBS)) -o $@
