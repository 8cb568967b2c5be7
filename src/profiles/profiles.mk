# Each NAME.yaml here, followed by the files in NAME/, is embedded as the profile NAME.
PROFILES := $(sort $(basename $(notdir $(wildcard src/profiles/*.yaml))))
PROFILE_FILES := $(PROFILES:%=$(BUILD)/profiles/%.yaml)
LG_CPPFLAGS += -D'LG_PROFILES=$(patsubst %,PROFILE(%),$(PROFILES))' -D'LG_PROFILES_DIR="$(BUILD)/profiles"'

$(PROFILE_FILES): $(BUILD)/profiles/%.yaml: src/profiles/%.yaml $(wildcard src/profiles/*/*.yaml)
	@mkdir -p $(@D)
	cat $< $(sort $(wildcard src/profiles/$*/*.yaml)) >$@

# The compiler does not list what the assembler includes.
$(BUILD)/src/policy/profiles.o $(BUILD)/sanitized/src/policy/profiles.o: $(PROFILE_FILES)
