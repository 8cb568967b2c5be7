# The npm and Go packages: their lint, and the suites that install them as a user does.
RUNNERS := $(BUILD)/runners
RUNNER_DATA := tests/guest/data/runners
GO ?= go
NPM_TOOLS := $(BUILD)/npm/node_modules

.PHONY: runner-suites
runner-suites: $(RUNNERS)/npm/package-lock.json $(RUNNERS)/go/whole.test

$(RUNNERS)/npm/package-lock.json: $(NPM_PACKAGE)
	rm -rf $(@D) && mkdir -p $(@D) && echo '{}' >$(@D)/package.json
	cd $(@D) && npm install --offline --no-audit --no-fund --loglevel=error $(abspath $<) >/dev/null

$(RUNNERS)/go/whole.test: $(GO_PACKAGE) $(shell find $(RUNNER_DATA)/go -type f)
	rm -rf $(@D) && mkdir -p $(RUNNERS) && cp -R $(RUNNER_DATA)/go $(@D) && tar -xzf $< -C $(@D)
	cd $(@D) && $(GO) mod edit -require liveguard@v$(VERSION) -replace liveguard=./liveguard && \
		for suite in single whole; do \
			GOARCH=$(TARGET) CGO_ENABLED=0 $(GO) test -c ./$$suite || exit; done

# Debian 12 does not have it.
NEXTEST := $(BUILD)/nextest/bin/cargo-nextest
$(NEXTEST):
	micromamba create -qy -p $(abspath $(BUILD))/nextest -c conda-forge cargo-nextest=0.9.132

lint: $(if $(filter $(NPM_FILES),$(LINT_FILES)),$(LINT)/npm.tsc) \
	$(if $(filter %.go,$(LINT_FILES)),$(LINT)/go.vet)

# A copy, from which the runners' own types are found.
$(LINT)/npm.tsc: $(NPM_FILES) $(NPM_TOOLS)/.package-lock.json
	rm -rf $(BUILD)/npm/checked && cp -R $(NPM_SOURCE) $(BUILD)/npm/checked
	$(NPM_TOOLS)/.bin/tsc -p $(BUILD)/npm/checked
	$(stamp)

$(LINT)/go.vet: $(GO_FILES) $(shell find $(RUNNER_DATA)/go -name '*.go')
	! gofmt -l $(filter %.go,$^) | grep .
	cd $(GO_SOURCE) && $(GO) vet .
	$(stamp)
