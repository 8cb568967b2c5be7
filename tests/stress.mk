# `make stress` runs these at full size, on both back ends under preempt=full. CI runs them short.
STRESS ?= $(addprefix tests/guest/test_,stress.py stress_work.py guard_limits.py recovery.py honest_work.py)

.PHONY: stress
stress:
	@$(MAKE) --no-print-directory test SUITES="$(or $(SUITES),preempt-lsm preempt-fmod)" \
		ARGS="$(STRESS) --stress -m '' $(ARGS)"
