# make go-package
GO_SOURCE := src/integrations/go
GO_FILES := $(sort $(wildcard $(GO_SOURCE)/*.go $(GO_SOURCE)/go.mod))
GO_PACKAGE := $(BUILD)/dist/liveguard-go-$(VERSION).tar.gz

.PHONY: go-package
go-package: $(GO_PACKAGE)

$(GO_PACKAGE): $(GO_FILES)
	@mkdir -p $(@D)
	tar -czf $@ -C $(GO_SOURCE) --owner=0 --group=0 --transform 's,^,liveguard/,' $(notdir $^)
