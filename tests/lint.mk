# `make lint` checks everything; FILES names some files or folders. A stamp spares what has passed.
LINT := $(BUILD)/lint
FILES ?= .ci .github bpf include src tests vmlinux
LINT_FILES := $(sort $(shell find $(FILES:%/=%) -type f -not -path '*/__pycache__/*' \
	-not -path '*/seeds/*' -not -name '* *' 2>/dev/null))
scripts_in = $(shell awk 'FNR == 1 { if (/^#!.*$(1)/) print FILENAME; nextfile }' \
	$(LINT_FILES) </dev/null)

LINT_C := $(filter %.c %.h,$(LINT_FILES))
# The files in bpf/ are parts of one object, and are checked through it.
LINT_TIDY := $(filter-out bpf/%,$(filter %.c,$(LINT_FILES))) \
	$(if $(filter bpf/%,$(LINT_C)),$(shell find bpf -name "*.bpf.c"))
LINT_SHELL := $(sort $(filter %.sh %.bash,$(LINT_FILES)) $(call scripts_in,[\/ ](ba)?sh( |$$)))
LINT_PYTHON := $(sort $(filter %.py,$(LINT_FILES)) $(call scripts_in,python))
LINT_YAML := $(filter .github/%.yml src/integrations/%.yml src/integrations/%.yaml,$(LINT_FILES))
LINT_WORKFLOWS := $(if $(LINT_YAML),$(shell grep -l '^jobs:' $(LINT_YAML)))
LINT_STAMPS := $(LINT_TIDY:%=$(LINT)/%.tidy) $(LINT_C:%=$(LINT)/%.format) \
	$(LINT_SHELL:%=$(LINT)/%.shellcheck) $(LINT_PYTHON:%=$(LINT)/%.flake8) \
	$(patsubst %,$(LINT)/%.mypy,$(filter src/%,$(LINT_PYTHON))) \
	$(patsubst %,$(LINT)/%.node,$(filter %.js,$(LINT_FILES))) \
	$(LINT_WORKFLOWS:%=$(LINT)/%.actionlint)
stamp = @mkdir -p $(@D) && touch $@

.PHONY: lint format check-lint-deps
lint: $(LINT_STAMPS)
	@$(PYTHON) tests/tools/layers $(LINT_C)
	@$(PYTHON) tests/tools/must-check $(LINT_C)
	$(if $(LINT_FILES),,$(error FILES names no file: $(FILES)))

$(LINT_STAMPS): | check-lint-deps
check-lint-deps:
	@$(DEPS) check build lint

format:
	clang-format -i $(LINT_C) </dev/null

$(LINT)/%.format: % .clang-format
	clang-format --dry-run --Werror $<
	$(stamp)

TIDY_FLAGS = $(TEST_CPPFLAGS) $(LG_CFLAGS)
$(LINT)/bpf/%.tidy: TIDY_FLAGS = $(BPF_CFLAGS) -Xclang -analyzer-opt-analyze-headers
$(LINT)/src/kernel/load.c.tidy: $(SKELETON)

$(LINT)/%.tidy: % .clang-tidy
	@mkdir -p $(@D) && $(CLANG) $(TIDY_FLAGS) -MM -MP -MT $@ -MF $@.d $<
	@echo clang-tidy $<
	@clang-tidy --quiet $< -- $(TIDY_FLAGS) -fno-caret-diagnostics
	$(stamp)

$(LINT)/%.shellcheck: %
	shellcheck --external-sources --source-path=SCRIPTDIR $<
	$(stamp)

$(LINT)/%.flake8: % .flake8
	$(PYTHON) -m flake8 $<
	$(stamp)

$(LINT)/%.mypy: %
	$(PYTHON) -m mypy --strict --cache-dir $(LINT)/mypy $<
	$(stamp)

$(LINT)/%.node: %
	node --check $<
	$(stamp)

$(LINT)/%.actionlint: %
	tests/tools/actionlint $<
	$(stamp)

-include $(LINT_TIDY:%=$(LINT)/%.tidy.d)
