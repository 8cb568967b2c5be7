# make bench [BENCH="calls startup"] [BENCH_KERNEL=6.1] [BENCH_BACKENDS=lsm]
BENCH_PARTS = $(or $(BENCH),$(shell $(PYTHON) -B tests/bench/bench.py --parts))
BENCH_KERNEL ?= 6.12
BENCH_BACKENDS ?= lsm fmod_ret
BENCH_LSMS := lockdown,capability,landlock,yama,apparmor

$(BUILD)/tests/bench/operations: tests/bench/operations.c
	@mkdir -p $(@D)
	$(CC) -D_GNU_SOURCE $(LG_CFLAGS) -O2 -static $< -o $@

.PHONY: bench bench-lsm bench-fmod_ret
bench:
	@$(DEPS) install build guest test slow
	@$(MAKE) $(SUBMAKE_FLAGS) --output-sync=target $(BENCH_BACKENDS:%=bench-%)

# Each part has a fresh guest, since what one leaves behind in the kernel shifts the next.
bench-lsm bench-fmod_ret: bench-%: $(BINARY) $(BUILD)/tests/bench/operations
	@for part in $(BENCH_PARTS); do tests/tools/guest -i -t 3600 -k $(BENCH_KERNEL) \
		-a lsm=$(BENCH_LSMS)$(if $(filter lsm,$*),$(shell echo ,bpf)) \
		-- "$(PYTHON) -B tests/bench/bench.py $(abspath $(BUILD)) $$part" || exit; done
