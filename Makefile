# BPF object -> skeleton -> binary. All output goes under $(BUILD).
VERSION := 0.2.0
CLANG ?= clang
PKG_CONFIG ?= pkg-config
STRIP ?= strip
PYTHON ?= /usr/bin/python3
BPFTOOL ?= $(firstword $(shell command -v bpftool) $(wildcard /usr/sbin/bpftool /sbin/bpftool) bpftool)

# `make ARCH=arm64` cross-compiles with clang, against Debian 12's libraries unless SYSROOT is set.
debian_name = $(subst x86_64,amd64,$(subst aarch64,arm64,$(firstword $(subst -, ,$(1)))))
HOST_ARCH := $(call debian_name,$(shell uname -m))
ARCH := $(HOST_ARCH)
TRIPLET_amd64 := x86_64-linux-gnu
TRIPLET_arm64 := aarch64-linux-gnu
ifneq ($(call debian_name,$(ARCH)),$(HOST_ARCH))
override ARCH := $(call debian_name,$(ARCH))
TRIPLET := $(or $(TRIPLET_$(ARCH)),$(error ARCH is amd64 or arm64, not $(ARCH)))
BUILD ?= build/$(ARCH)
ifndef SYSROOT
SYSROOT := $(or $(shell tests/tools/debian-root $(ARCH)-sysroot),$(error set SYSROOT for $(ARCH)))
endif
CC = $(CLANG) --target=$(TRIPLET) --sysroot=$(SYSROOT)
PKG_CONFIG = env PKG_CONFIG_SYSROOT_DIR=$(SYSROOT) \
	PKG_CONFIG_LIBDIR=$(SYSROOT)/usr/lib/$(TRIPLET)/pkgconfig pkg-config
STRIP = $(TRIPLET)-strip
endif
BUILD ?= build
# The compiler has the last word, so that any cross toolchain gets the BPF object that suits it.
TARGET := $(call debian_name,$(or $(shell $(CC) -dumpmachine 2>/dev/null),$(ARCH)))
CROSS := $(filter-out $(HOST_ARCH),$(TARGET))
ifneq ($(and $(filter-out $(HOST_ARCH),$(call debian_name,$(ARCH))),$(filter-out $(ARCH),$(TARGET))),)
$(error ARCH is $(ARCH), but $(CC) compiles for $(TARGET))
endif

LIBRARIES := libbpf libelf zlib yaml-0.1 json-c libxxhash
WERROR ?= -Werror
WARNINGS := -Wall -Wextra $(WERROR) -Wshadow -Wformat=2 -Wstrict-prototypes
CFLAGS ?= -O2 -g -fstack-protector-strong -U_FORTIFY_SOURCE -D_FORTIFY_SOURCE=2
LDFLAGS ?= -Wl,-z,relro,-z,now
# With -I, src/sys/user.h would hide the header of that name that arm64's signal.h needs.
LG_CPPFLAGS = -D_GNU_SOURCE -DLG_VERSION='"$(VERSION)"' -Iinclude -iquote src -isystem $(BUILD) \
	$(shell $(PKG_CONFIG) --cflags $(LIBRARIES) libarchive 2>/dev/null)
# As in BPF, which compiles some of the same code. On arm64 a char is unsigned.
LG_CFLAGS = -std=gnu17 -fsigned-char $(WARNINGS) -Wmissing-prototypes
LG_LDLIBS = $(shell $(PKG_CONFIG) --libs libbpf zlib yaml-0.1 json-c libxxhash libarchive 2>/dev/null) -lhttp_parser
BPF_CFLAGS = -target bpf -mcpu=v3 -std=gnu17 -O2 -g $(WARNINGS) -Ibpf -Iinclude -Ivmlinux \
	-D__TARGET_ARCH_$(TARGET:amd64=x86) -fdebug-prefix-map=$(CURDIR)=. \
	$(patsubst -I%,-isystem %,$(shell $(PKG_CONFIG) --cflags libbpf 2>/dev/null))

BINARY := $(BUILD)/liveguard-bpf
SKELETON := $(BUILD)/liveguard.skel.h
STATIC_ONLY := src/sys/static_accounts.c
SOURCES := $(sort $(filter-out $(STATIC_ONLY),$(shell find src -name "*.c")))
OBJECTS := $(SOURCES:%.c=$(BUILD)/%.o)

DEPS = CC='$(CC)' CLANG='$(CLANG)' PKG_CONFIG='$(PKG_CONFIG)' BPFTOOL='$(BPFTOOL)' \
	PYTHON='$(PYTHON)' tests/tools/deps
# For goals that install packages first, and only then can build.
SUBMAKE_FLAGS = --no-print-directory --silent $(if $(filter -j%,$(MAKEFLAGS)),,-j$(shell nproc))

.DELETE_ON_ERROR:
.PHONY: all clean headroom check-build-deps
all: $(BINARY)

check-build-deps:
	@$(DEPS) check build $(if $(TRIPLET),cross)

$(BUILD)/liveguard.bpf.o: bpf/liveguard.bpf.c | check-build-deps
	@mkdir -p $(@D)
	$(CLANG) $(BPF_CFLAGS) -MMD -MP -c $< -o $@

# Linking drops the DWARF and keeps the BTF.
$(SKELETON): $(BUILD)/liveguard.bpf.o
	$(BPFTOOL) gen object $(BUILD)/liveguard.linked.o $<
	$(BPFTOOL) gen skeleton $(BUILD)/liveguard.linked.o name liveguard_bpf >$@

$(BUILD)/src/kernel/load.o: $(SKELETON)

$(BUILD)/%.o: %.c | check-build-deps
	@mkdir -p $(@D)
	$(CC) $(LG_CPPFLAGS) $(CPPFLAGS) $(LG_CFLAGS) $(CFLAGS) -MMD -MP -c $< -o $@

$(BINARY): $(OBJECTS)
	$(CC) $(CFLAGS) $(LDFLAGS) $^ $(LG_LDLIBS) -o $@

HEADROOM := $(BUILD)/tests/tools/headroom
$(HEADROOM).o $(BUILD)/lint/tests/tools/headroom.c.tidy: $(SKELETON)
$(HEADROOM): $(HEADROOM).o $(filter-out %/main.o,$(OBJECTS))
	$(CC) $(CFLAGS) $(LDFLAGS) $^ $(LG_LDLIBS) -o $@

# How near each program comes to the verifier's limits, on the guest kernel KERNEL.
headroom: $(HEADROOM)
	@tests/tools/guest -c 1 -k $(or $(KERNEL),6.12) -a lsm=bpf -- $<

clean:
	rm -rf $(BUILD)

include $(sort $(wildcard src/*/*.mk src/*/*/*.mk tests/*.mk tests/*/*.mk))
-include $(OBJECTS:.o=.d) $(STATIC_ONLY:%.c=$(BUILD)/%.d) $(HEADROOM).d $(BUILD)/liveguard.bpf.d
