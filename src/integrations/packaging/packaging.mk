# make install, uninstall, deb, static, wheel and dist.
PREFIX ?= /usr/local
# Debian's zsh looks in another folder under /usr than zsh does elsewhere.
ZSH_FOLDER ?= $(if $(and $(filter /usr,$(PREFIX)),$(wildcard /etc/debian_version)),vendor-completions,site-functions)

PACKAGING := src/integrations/packaging
GENERATED := $(addprefix $(BUILD)/generated/liveguard-bpf.,man bash zsh json)
STATIC := $(BUILD)/static/liveguard-bpf
DIST := $(BUILD)/dist
DEB := $(DIST)/liveguard-bpf_$(VERSION)_$(TARGET).deb
# The man page, the completions and the schema are printed by a program that runs on this machine.
GENERATOR := $(if $(CROSS),$(BUILD)/native/liveguard-bpf,$(BINARY))
WHEEL_STAMP := $(BUILD)/wheel/built

files_under = $(sort $(shell find $(1) -type f -not -path '*/__pycache__/*' 2>/dev/null))
DOCS := $(wildcard README.md CHANGELOG.md docs/*.md)
RECIPES := $(call files_under,src/integrations/recipes)
HEADER := $(wildcard include/liveguard.h)
INSTALLED := $(BINARY) $(GENERATED) $(HEADER) $(DOCS) $(RECIPES)
PLUGIN := src/integrations/pytest

.PHONY: install uninstall deb static wheel
all: $(if $(CROSS),,$(GENERATED))
deb: $(DEB)
static: $(STATIC)
wheel: $(WHEEL_STAMP)

$(GENERATED): $(BUILD)/generated/liveguard-bpf.%: $(PACKAGING)/template.% $(GENERATOR)
	@mkdir -p $(@D)
	$(GENERATOR) generate $* >$@.tables
	sed -e 's/@VERSION@/$(VERSION)/' -e '/@TABLES@/{r $@.tables' -e 'd}' $< >$@

$(BUILD)/native/liveguard-bpf: $(BINARY)
	$(MAKE) ARCH=$(HOST_ARCH) CC=cc PKG_CONFIG=pkg-config BUILD=$(@D) $@

# `install` and `uninstall` go through the one list: $(call each_installed,ACTION).
define each_installed
$(call $(1),$(BINARY),bin/liveguard-bpf)
$(call $(1),$(BUILD)/generated/liveguard-bpf.man,share/man/man1/liveguard-bpf.1)
$(call $(1),$(BUILD)/generated/liveguard-bpf.bash,share/bash-completion/completions/liveguard-bpf)
$(call $(1),$(BUILD)/generated/liveguard-bpf.zsh,share/zsh/$(ZSH_FOLDER)/_liveguard-bpf)
$(foreach file,$(HEADER),$(call $(1),$(file),$(file)))
$(call $(1),$(BUILD)/generated/liveguard-bpf.json,share/liveguard-bpf/liveguard.schema.json)
$(foreach file,$(RECIPES),$(call $(1),$(file),$(file:src/integrations/%=share/liveguard-bpf/%)))
$(foreach file,$(DOCS),$(call $(1),$(file),share/doc/liveguard-bpf/$(file)))
endef

define install_file
install -D -m $(shell test -x $(1) && echo 755 || echo 644) $(1) "$(DESTDIR)$(PREFIX)/$(2)"

endef

define remove_file
rm -f "$(DESTDIR)$(PREFIX)/$(2)"

endef

install: $(INSTALLED)
	$(call each_installed,install_file)

uninstall:
	$(call each_installed,remove_file)
	find "$(DESTDIR)$(PREFIX)"/share/liveguard-bpf "$(DESTDIR)$(PREFIX)"/share/doc/liveguard-bpf \
		-type d -empty -delete 2>/dev/null || true

# For libarchive, pkg-config would name the libraries of every format, down to XML's and ICU.
$(STATIC): $(OBJECTS) $(STATIC_ONLY:%.c=$(BUILD)/%.o)
	@$(DEPS) check static
	@mkdir -p $(@D)
	$(CC) $(CFLAGS) $(LDFLAGS) -static -s $^ $(shell $(PKG_CONFIG) --static --libs $(LIBRARIES)) \
		-Wl,--wrap=getpwuid,--wrap=getpwnam,--wrap=initgroups \
		-lhttp_parser -larchive -lbz2 -llzma -lzstd -lz -o $@

$(DEB): $(INSTALLED) $(addprefix $(PACKAGING)/,build-deb control copyright postinst prerm postrm) \
		$(wildcard src/service/liveguard-bpf.*)
	@$(DEPS) check deb
	@rm -rf $(BUILD)/deb && mkdir -p $(@D)
	$(MAKE) --silent install DESTDIR=$(BUILD)/deb PREFIX=/usr
	STRIP=$(STRIP) SYSROOT=$(SYSROOT) $(PACKAGING)/build-deb $(BUILD)/deb $(VERSION) $(TARGET) $@

# Built from a copy, because setuptools writes beside its sources.
$(WHEEL_STAMP): $(PLUGIN)/pyproject.toml $(call files_under,$(PLUGIN))
	@$(DEPS) check wheel
	@rm -rf $(@D) $(BUILD)/dist/*.whl && mkdir -p $(@D)
	cp -RL $(PLUGIN) $(@D)/source
	$(PYTHON) -I -m build --wheel --no-isolation --outdir $(BUILD)/dist $(@D)/source >$(@D)/log \
		|| { cat $(@D)/log; exit 1; }
	@touch $@

# What a release holds. The binary's name has no version, so that only the tag differs in its URL.
ARCHES := amd64 arm64
DIST_FILES = $(ARCHES:%=liveguard-bpf-linux-%) $(ARCHES:%=liveguard-bpf_$(VERSION)_%.deb) \
	$(notdir $(NPM_PACKAGE) $(GO_PACKAGE)) pytest_liveguard-$(VERSION)-py3-none-any.whl
ifneq ($(and $(filter dist,$(MAKECMDGOALS)),$(filter-out v$(VERSION),$(TAG))),)
$(error the tag is $(TAG), but the Makefile's VERSION is $(VERSION))
endif
# $(call make_for,ARCH) is make for the architecture that this machine is not.
make_for = $(MAKE) --no-print-directory ARCH=$(1) BUILD=$(BUILD)/$(1) DIST=$(DIST) GENERATOR=$(BINARY)

$(DIST)/liveguard-bpf-linux-$(TARGET): $(STATIC)
	install -D $< $@

.PHONY: dist programs other-programs
programs: $(DEB) $(DIST)/liveguard-bpf-linux-$(TARGET)
other-programs: $(BINARY)
	+$(call make_for,$(filter-out $(TARGET),$(ARCHES))) programs

dist: programs other-programs wheel npm-package go-package
	cd $(DIST) && sha256sum $(DIST_FILES) >SHA256SUMS
