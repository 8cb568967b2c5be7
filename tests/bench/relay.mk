# For the web, a CPU with AES instructions, or the cipher would hide all else.
.PHONY: bench-containers bench-databases bench-web
bench-containers bench-databases bench-web: bench-%: guest-inputs
	@$(DEPS) install build guest test slow
	@tests/tools/guest -i -t 7200 -k $(BENCH_KERNEL) $(if $(filter web,$*),-p max) \
		-a lsm=$(BENCH_LSMS),bpf \
		-- "GUEST_BUILD=$(abspath $(BUILD)) $(PYTHON) -B tests/bench/$*.py"
