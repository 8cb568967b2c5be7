# `make test` runs every suite. SUITES names some, ARGS goes to pytest, and KERNEL to the guests.
PROGRAM_SOURCES := $(sort $(wildcard tests/guest/programs/*.c))
PROGRAMS := $(PROGRAM_SOURCES:tests/guest/programs/%.c=$(BUILD)/tests/programs/%)
FROM_CLONE := $(BUILD)/clone/prefix/bin/liveguard-bpf

$(PROGRAMS): $(BUILD)/tests/programs/%: tests/guest/programs/%.c
	@mkdir -p $(@D)
	$(CC) -D_GNU_SOURCE -Iinclude $(LG_CFLAGS) -O2 $(if $(filter %32,$*),-m32) -static -pthread \
		-MMD -MP $< -o $@

$(FROM_CLONE): $(INSTALLED) tests/tools/clone-tree
	rm -rf $(BUILD)/clone
	tests/tools/clone-tree $(BUILD) $(BUILD)/clone
	$(MAKE) --silent -C $(BUILD)/clone/checkout install BUILD=build DESTDIR= \
		PREFIX=$(abspath $(BUILD))/clone/prefix

# The packages take long to build, so a run of other suites or other files goes without them.
runs_suite = $(filter $(1),$(or $(SUITES),$(1)))
runs_file = $(if $(findstring tests/,$(ARGS)),$(findstring $(1),$(ARGS)),yes)
TEST_INPUTS = guest-inputs $(if $(call runs_suite,unit),$(UNIT_TESTS)) \
	$(if $(and $(call runs_suite,cli),$(call runs_file,test_packaging)),deb static) \
	$(if $(and $(call runs_suite,lsm),$(call runs_file,test_install)),deb static $(FROM_CLONE))

.PHONY: test guest-inputs
guest-inputs: all $(PROGRAMS)

test:
	@$(DEPS) install build guest test deb wheel
	@$(MAKE) $(SUBMAKE_FLAGS) $(TEST_INPUTS)
	@$(PYTHON) tests/tools/run-tests --build $(BUILD) $(KERNEL:%=--kernel %) $(SUITES) -- $(ARGS)

-include $(PROGRAMS:=.d)
