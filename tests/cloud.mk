# What tests/guest/test_cloud.py runs beside Debian's packages.
CLOUD_TOOLS := $(BUILD)/cloud/bin/tofu

.PHONY: cloud-tools
cloud-tools: $(CLOUD_TOOLS)
$(CLOUD_TOOLS):
	micromamba create -qy -p $(abspath $(BUILD))/cloud -c conda-forge opentofu=1 \
		kubernetes-client=1.34 kubernetes-helm=4 gh=2 awscli=2 twine
