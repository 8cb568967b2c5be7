# Each NAME.yaml here is embedded as the profile NAME.
PROFILE_FILES := $(sort $(wildcard src/profiles/*.yaml))
LG_CPPFLAGS += -D'LG_PROFILES=$(patsubst src/profiles/%.yaml,PROFILE(%),$(PROFILE_FILES))'

# The compiler does not list what the assembler includes.
$(BUILD)/src/policy/profiles.o $(BUILD)/sanitized/src/policy/profiles.o: $(PROFILE_FILES)
