# make install, uninstall, deb, static and wheel.
PREFIX ?= /usr/local
# Debian's zsh looks in another folder under /usr than zsh does elsewhere.
ZSH_FOLDER ?= $(if $(and $(filter /usr,$(PREFIX)),$(wildcard /etc/debian_version)),vendor-completions,site-functions)

PACKAGING := src/integrations/packaging
GENERATED := $(addprefix $(BUILD)/generated/liveguard-bpf.,man bash zsh)
STATIC := $(BUILD)/static/liveguard-bpf
DEB := $(BUILD)/dist/liveguard-bpf_$(VERSION)_amd64.deb
WHEEL_STAMP := $(BUILD)/wheel/built

files_under = $(sort $(shell find $(1) -type f -not -path '*/__pycache__/*' 2>/dev/null))
DOCS := $(wildcard README.md docs/*.md)
SCHEMA := $(wildcard src/profiles/*.schema.json)
RECIPES := $(call files_under,src/integrations/recipes)
HEADER := $(wildcard include/liveguard.h)
INSTALLED := $(BINARY) $(GENERATED) $(HEADER) $(SCHEMA) $(DOCS) $(RECIPES)
PLUGIN := src/integrations/pytest

.PHONY: install uninstall deb static wheel
all: $(GENERATED)
deb: $(DEB)
static: $(STATIC)
wheel: $(WHEEL_STAMP)

$(GENERATED): $(BUILD)/generated/liveguard-bpf.%: $(PACKAGING)/template.% $(BINARY)
	@mkdir -p $(@D)
	$(BINARY) generate $* >$@.tables
	sed -e 's/@VERSION@/$(VERSION)/' -e '/@TABLES@/{r $@.tables' -e 'd}' $< >$@

# `install` and `uninstall` go through the one list: $(call each_installed,ACTION).
define each_installed
$(call $(1),$(BINARY),bin/liveguard-bpf)
$(call $(1),$(BUILD)/generated/liveguard-bpf.man,share/man/man1/liveguard-bpf.1)
$(call $(1),$(BUILD)/generated/liveguard-bpf.bash,share/bash-completion/completions/liveguard-bpf)
$(call $(1),$(BUILD)/generated/liveguard-bpf.zsh,share/zsh/$(ZSH_FOLDER)/_liveguard-bpf)
$(foreach file,$(HEADER),$(call $(1),$(file),$(file)))
$(foreach file,$(SCHEMA),$(call $(1),$(file),share/liveguard-bpf/$(notdir $(file))))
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

$(STATIC): $(OBJECTS)
	@mkdir -p $(@D)
	$(CC) $(CFLAGS) $(LDFLAGS) -static -s $^ $(shell $(PKG_CONFIG) --static --libs $(LIBRARIES)) \
		-lhttp_parser -o $@

$(DEB): $(INSTALLED) $(addprefix $(PACKAGING)/,build-deb control copyright)
	@$(DEPS) check deb
	@rm -rf $(BUILD)/deb && mkdir -p $(@D)
	$(MAKE) --silent install DESTDIR=$(BUILD)/deb PREFIX=/usr
	$(PACKAGING)/build-deb $(BUILD)/deb $(VERSION) $@

# Built from a copy, because setuptools writes beside its sources.
$(WHEEL_STAMP): $(PLUGIN)/pyproject.toml $(call files_under,$(PLUGIN))
	@$(DEPS) check wheel
	@rm -rf $(@D) $(BUILD)/dist/*.whl && mkdir -p $(@D)
	cp -RL $(PLUGIN) $(@D)/source
	$(PYTHON) -I -m build --wheel --no-isolation --outdir $(BUILD)/dist $(@D)/source >$(@D)/log \
		|| { cat $(@D)/log; exit 1; }
	@touch $@
