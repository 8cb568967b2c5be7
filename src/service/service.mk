# The compiler does not list what the assembler includes.
$(BUILD)/src/service/setup.o $(BUILD)/sanitized/src/service/setup.o: $(wildcard src/service/liveguard-bpf.*)
