# The second BPF object, which a guard with a relay for containers loads for itself.
$(BUILD)/relay_redirect.bpf.o: bpf/subjects/containers/relay_redirect.bpf.c | check-build-deps
	@mkdir -p $(@D)
	$(CLANG) $(BPF_CFLAGS) -MMD -MP -c $< -o $@

$(BUILD)/relay_redirect.skel.h: $(BUILD)/relay_redirect.bpf.o
	$(BPFTOOL) gen object $(BUILD)/relay_redirect.linked.o $<
	$(BPFTOOL) gen skeleton $(BUILD)/relay_redirect.linked.o name redirect_bpf >$@

$(addprefix $(BUILD)/,src/subjects/containers/relay_redirect.o sanitized/src/subjects/containers/relay_redirect.o \
	lint/src/subjects/containers/relay_redirect.c.tidy): $(BUILD)/relay_redirect.skel.h

-include $(BUILD)/relay_redirect.bpf.d
