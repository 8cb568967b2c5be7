# The unit tests and the fuzzers, linked with a copy of the product built under ASan and UBSan.
# The one copy serves both: libFuzzer's coverage hooks do nothing in a unit test.
SANITIZED := $(BUILD)/sanitized
SANITIZE := -O1 -g -fno-omit-frame-pointer -fsanitize=address,undefined -fno-sanitize-recover=all
TEST_CPPFLAGS = $(LG_CPPFLAGS) -Itests $(shell $(PKG_CONFIG) --cflags cmocka 2>/dev/null)

sanitized = $(patsubst %.c,$(SANITIZED)/%.o,$(1))
SANITIZED_PRODUCT := $(call sanitized,$(filter-out src/cli/main.c,$(SOURCES)))
UNIT_SOURCES := $(sort $(wildcard tests/unit/test_*.c))
UNIT_SUPPORT := $(call sanitized,$(filter-out $(UNIT_SOURCES),$(wildcard tests/unit/*.c)))
UNIT_TESTS := $(UNIT_SOURCES:%.c=$(BUILD)/%)
FUZZ_SOURCES := $(sort $(wildcard tests/fuzz/fuzz_*.c))
FUZZ_SUPPORT := $(call sanitized,$(filter-out $(FUZZ_SOURCES),$(wildcard tests/fuzz/*.c)))
FUZZERS := $(FUZZ_SOURCES:%.c=$(BUILD)/%)

$(SANITIZED)/src/kernel/load.o: $(SKELETON)

$(SANITIZED)/%.o: %.c | check-build-deps
	@mkdir -p $(@D)
	$(CLANG) $(TEST_CPPFLAGS) $(LG_CFLAGS) $(SANITIZE) -fsanitize=fuzzer-no-link -MMD -MP -c $< -o $@

$(UNIT_TESTS): $(BUILD)/%: $(SANITIZED)/%.o $(UNIT_SUPPORT) $(SANITIZED_PRODUCT)
	@mkdir -p $(@D)
	$(CLANG) $(SANITIZE) $^ $(LG_LDLIBS) $(shell $(PKG_CONFIG) --libs cmocka) -o $@

$(FUZZERS): $(BUILD)/%: $(SANITIZED)/%.o $(FUZZ_SUPPORT) $(SANITIZED_PRODUCT)
	@mkdir -p $(@D)
	$(CLANG) $(SANITIZE) -fsanitize=fuzzer $^ $(LG_LDLIBS) -o $@

# `make fuzz` runs every fuzzer, and `make fuzz-NAME` one. What they find goes to $(BUILD)/fuzz.
FUZZ_SECONDS ?= 60
FUZZ_FLAGS ?=
FUZZ_GOALS := $(FUZZ_SOURCES:tests/fuzz/fuzz_%.c=fuzz-%)

.PHONY: fuzz $(FUZZ_GOALS)
fuzz: $(FUZZ_GOALS)

$(FUZZ_GOALS): fuzz-%: $(BUILD)/tests/fuzz/fuzz_%
	@mkdir -p $(BUILD)/fuzz/$*/corpus
	$< -max_total_time=$(FUZZ_SECONDS) -timeout=25 -artifact_prefix=$(BUILD)/fuzz/$*/ $(FUZZ_FLAGS) \
		$(BUILD)/fuzz/$*/corpus $(wildcard tests/fuzz/seeds/$*) >$(BUILD)/fuzz/$*/log 2>&1 \
		|| { tail -n 100 $(BUILD)/fuzz/$*/log; exit 1; }
	@echo "$@: $$(grep '^Done' $(BUILD)/fuzz/$*/log)"

-include $(shell find $(SANITIZED) -name "*.d" 2>/dev/null)
