# `make test` runs each test on one kernel, and a smoke set on the rest; `make test-all` runs all.
# SUITES names some suites, and PORTS adds other systems. ARGS goes to pytest, KERNEL to the guests.
PROGRAM_SOURCES := $(sort $(wildcard tests/guest/programs/*.c))
PROGRAMS := $(PROGRAM_SOURCES:tests/guest/programs/%.c=$(BUILD)/tests/programs/%)
FROM_CLONE := $(BUILD)/clone/prefix/bin/liveguard-bpf

CC32_amd64 = $(CC) -m32
CC32_arm64 = $(CLANG) --target=arm-linux-gnueabihf \
	--sysroot=$(shell tests/tools/debian-root armhf-sysroot)

$(PROGRAMS): $(BUILD)/tests/programs/%: tests/guest/programs/%.c
	@mkdir -p $(@D)
	$(if $(filter %32,$*),$(CC32_$(TARGET)),$(CC)) -D_GNU_SOURCE -Iinclude $(LG_CFLAGS) -O2 -static \
		-pthread -MMD -MP $< -o $@

$(FROM_CLONE): $(INSTALLED) tests/tools/clone-tree
	rm -rf $(BUILD)/clone
	tests/tools/clone-tree $(BUILD) $(BUILD)/clone
	$(MAKE) --silent -C $(BUILD)/clone/checkout install BUILD=build DESTDIR= \
		PREFIX=$(abspath $(BUILD))/clone/prefix

# Debian 12's oldest and newest clang, and those in common use. Only load.o holds the BPF object.
CLANG_VERSIONS := 13 14 19 22
BY_EACH_CLANG := $(CLANG_VERSIONS:%=$(BUILD)/clang-%/liveguard-bpf)
$(BY_EACH_CLANG): $(BUILD)/clang-%/liveguard-bpf: $(OBJECTS)
	$(MAKE) --silent BUILD=$(@D) CLANG=clang-$* $(@D)/src/kernel/load.o
	$(CC) $(CFLAGS) $(LDFLAGS) $(^:$(BUILD)/src/kernel/load.o=$(@D)/src/kernel/load.o) $(LG_LDLIBS) -o $@

NODE_MODULES := $(BUILD)/npm/node_modules/.package-lock.json
$(NODE_MODULES): tests/tools/npm/package.json tests/tools/npm/package-lock.json
	@mkdir -p $(BUILD)/npm && cp $^ $(BUILD)/npm
	cd $(BUILD)/npm && npm ci --ignore-scripts --prefer-offline --no-audit --no-fund --loglevel=error

# Over a gigabyte, and only for the suite `agents`.
AGENTS := $(BUILD)/agents/node_modules/.package-lock.json
$(AGENTS): tests/tools/agents/package.json tests/tools/agents/package-lock.json
	@mkdir -p $(BUILD)/agents && cp $^ $(BUILD)/agents
	cd $(BUILD)/agents && npm ci --ignore-scripts --prefer-offline --no-audit --no-fund --loglevel=error

# Debian 12 has neither Compose 2 nor buildx.
DOCKER_PLUGINS := $(BUILD)/conda/bin/docker-compose
$(DOCKER_PLUGINS):
	micromamba create -qy -p $(abspath $(BUILD))/conda -c conda-forge docker-compose=2.40 docker-buildx

# Debian 13's build, which runs on Debian 12 too.
SUDO_RS := $(BUILD)/sudo-rs/sudo
$(SUDO_RS):
	tests/tools/fetch-sudo-rs $@

# The packages take long to build, so a run of other suites or other files goes without them.
runs_suite = $(filter $(1),$(or $(SUITES),$(1)))
runs_file = $(if $(findstring tests/,$(ARGS)),$(findstring $(1),$(ARGS)),yes)
runs_guest = $(filter-out unit cli dist arm64% debian-13,$(or $(SUITES),all))
runs_port = $(filter $(1),$(PORTS) \
	$(or $(SUITES),$(if $(ARGS),,$(if $(filter test-all,$@),$(PORT_SUITES)))))
PORT_SUITES := arm64 arm64-dist dist debian-13
TEST_INPUTS = guest-inputs $(if $(runs_guest),npm-packages runner-suites $(HEADROOM)) \
	$(if $(and $(runs_guest),$(call runs_file,test_compilers)),each-clang) \
	$(if $(and $(filter test-all,$@),$(runs_guest),$(call runs_file,test_containers)),$(DOCKER_PLUGINS)) \
	$(if $(and $(filter test-all,$@),$(runs_guest),$(call runs_file,test_runner_labels)),$(NEXTEST)) \
	$(if $(and $(filter test-all,$@),$(runs_guest),$(call runs_file,test_database_clients)),database-inputs) \
	$(if $(and $(filter test-all,$@),$(runs_guest),$(call runs_file,test_fetchers)$(call runs_file,test_web_clients)),web-inputs) \
	$(if $(and $(filter test-all agents,$@ $(SUITES)),$(call runs_suite,agents),$(call runs_file,test_real_agents)),$(AGENTS)) \
	$(if $(and $(filter test-all,$@),$(runs_guest),$(call runs_file,test_cloud)),cloud-tools) \
	$(if $(and $(filter test-all,$@),$(call runs_suite,systemd-lsm),$(call runs_file,test_service)$(call runs_file,test_guide)),deb) \
	$(if $(and $(call runs_suite,lsm),$(call runs_file,test_sudo_rs)),$(SUDO_RS)) \
	$(if $(call runs_suite,lsm),static) $(if $(call runs_suite,unit),$(UNIT_TESTS)) \
	$(if $(and $(call runs_suite,cli),$(call runs_file,test_packaging)),deb static) \
	$(if $(and $(call runs_suite,lsm),$(call runs_file,test_install)),programs $(FROM_CLONE)) \
	$(if $(call runs_port,arm64%),arm64-inputs) $(if $(call runs_port,dist),dist) \
	$(if $(call runs_port,debian-13),debian-13-inputs)

.PHONY: test test-all guest-inputs npm-packages each-clang
each-clang: $(BY_EACH_CLANG)
npm-packages: $(NODE_MODULES)
guest-inputs: all $(PROGRAMS)

.PHONY: arm64-inputs debian-13-inputs
arm64-inputs: dist
	+$(call make_for,arm64) guest-inputs runner-suites

# With nothing of this machine's but the checkout.
debian-13-inputs:
	@mkdir -p $(BUILD)/debian-13
	+bwrap --ro-bind "$$(tests/tools/debian-root debian-13)" / --dev /dev --proc /proc --tmpfs /tmp \
		--ro-bind . /tmp/source --bind $(BUILD)/debian-13 /tmp/build --chdir /tmp/source \
		env -i PATH=/usr/bin:/usr/sbin make --silent -j$(shell nproc) BUILD=/tmp/build guest-inputs

test test-all:
	@$(DEPS) install build guest test static deb wheel $(if $(filter test-all,$@),slow) \
		$(if $(call runs_port,arm64% dist),cross arm64) $(call runs_port,debian-13)
	@echo "Building in $(BUILD)."
	@$(MAKE) $(SUBMAKE_FLAGS) $(TEST_INPUTS)
	@$(PYTHON) tests/tools/run-tests --build $(BUILD) $(KERNEL:%=--kernel %) \
		$(if $(filter test-all,$@),--all) $(PORTS:%=--also %) $(SUITES) -- $(ARGS)

-include $(PROGRAMS:=.d)
