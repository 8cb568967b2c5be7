# `make test` runs every suite; SUITES names some, and ARGS goes to pytest.
PROGRAM_SOURCES := $(sort $(wildcard tests/guest/programs/*.c))
PROGRAMS := $(PROGRAM_SOURCES:tests/guest/programs/%.c=$(BUILD)/tests/programs/%)

$(PROGRAMS): $(BUILD)/tests/programs/%: tests/guest/programs/%.c
	@mkdir -p $(@D)
	$(CC) -D_GNU_SOURCE -Iinclude $(LG_CFLAGS) -O2 $(if $(filter %32,$*),-m32) -static -pthread \
		-MMD -MP $< -o $@

.PHONY: test guest-inputs
guest-inputs: $(BINARY) $(PROGRAMS)

test:
	@$(DEPS) install build guest test package
	@$(MAKE) $(SUBMAKE_FLAGS) guest-inputs $(if $(filter unit,$(or $(SUITES),unit)),$(UNIT_TESTS))
	@$(PYTHON) -B tests/tools/run-tests --build $(BUILD) $(KERNEL:%=--kernel %) $(SUITES) -- $(ARGS)

-include $(PROGRAMS:=.d)
