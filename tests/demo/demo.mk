# `make demo` runs a careless suite in a guest, unguarded and then guarded.
.PHONY: demo
demo:
	@$(DEPS) install build guest
	@echo "Building in $(BUILD)."
	@$(MAKE) $(SUBMAKE_FLAGS) all
	@tests/tools/guest $(KERNEL:%=-k %) -a lsm=capability,bpf -t 600 -- \
		'PYTHON=$(PYTHON) tests/demo/show $(BINARY)'
