# make npm-package
NPM_SOURCE := src/integrations/npm
NPM_FILES := $(filter-out %.mk,$(shell find $(NPM_SOURCE) -type f))
NPM_PACKAGE := $(BUILD)/dist/liveguard-bpf-$(VERSION).tgz

.PHONY: npm-package
npm-package: $(NPM_PACKAGE)

$(NPM_PACKAGE): $(NPM_FILES)
	@mkdir -p $(@D)
	npm pack --loglevel=error --pack-destination $(@D) ./$(NPM_SOURCE) >/dev/null
