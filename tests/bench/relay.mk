.PHONY: bench-containers bench-databases bench-web
bench-containers bench-databases bench-web: bench-%: guest-inputs
	@$(DEPS) install build guest test slow
	@tests/tools/guest -i -t 7200 -k $(BENCH_KERNEL) -a lsm=$(BENCH_LSMS),bpf \
		-- "GUEST_BUILD=$(abspath $(BUILD)) $(PYTHON) -B tests/bench/$*.py"
