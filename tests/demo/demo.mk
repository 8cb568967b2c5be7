# `make demo` runs a careless suite in a guest, unguarded and then guarded.
.PHONY: demo
demo:
	@$(DEPS) install build guest
	@$(MAKE) $(SUBMAKE_FLAGS) --silent all
	@tests/tools/guest $(KERNEL:%=-k %) -a lsm=capability,bpf -t 600 -- \
		'PYTHON=$(PYTHON) tests/demo/show $(BINARY)'
