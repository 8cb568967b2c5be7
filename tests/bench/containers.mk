.PHONY: bench-containers
bench-containers: guest-inputs
	@$(DEPS) install build guest test
	@tests/tools/guest -i -t 3600 -k $(BENCH_KERNEL) -a lsm=$(BENCH_LSMS),bpf \
		-- "GUEST_BUILD=$(abspath $(BUILD)) $(PYTHON) -B tests/bench/containers.py"
