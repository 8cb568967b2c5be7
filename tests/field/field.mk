# `make field [FIELD="git libuv"]` runs others' test suites, unguarded and guarded, a guest each.
FIELD_SUITES = $(or $(FIELD),$(shell $(PYTHON) -B tests/field/suites.py))
FIELD_BUILD := $(BUILD)/field

.PHONY: field
field:
	@$(DEPS) install build guest test slow field
	@$(MAKE) $(SUBMAKE_FLAGS) --keep-going $(FIELD_SUITES:%=field-%) || true
	@$(PYTHON) -B tests/field/report.py $(FIELD_BUILD) $(FIELD_SUITES)

.PRECIOUS: $(FIELD_BUILD)/%/tree.tar
$(FIELD_BUILD)/%/tree.tar: tests/field/suites/%.yaml
	$(PYTHON) -B tests/field/prepare.py $(abspath $(@D))

field-%: $(FIELD_BUILD)/%/tree.tar guest-inputs
	@echo "Running $*." && rm -rf $(<D)/out && mkdir $(<D)/out
	@tests/tools/guest -I -t 3600 -k 6.12 -p $(shell $(PYTHON) -B tests/field/suites.py $*) \
		-a lsm=$(BENCH_LSMS),bpf -o $(<D)/out -- \
		"GUEST_BUILD=$(abspath $(BUILD)) $(PYTHON) -B tests/field/compare.py $(abspath $(<D))" \
		>$(<D)/guest.log 2>&1
