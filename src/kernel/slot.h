/* A guard's slot, from its claim to its release. Each step can be a killed command's last. */
#pragma once

#include "kernel/census.h"
#include "spec/spec.h"

/* As a pids limit: the job is being killed, so every fork fails, and that is no denial. */
#define SLOT_NO_FORKS (-1)

MUST_CHECK int slot_claim(const struct enforcer *enforcer, const struct spec *spec,
                          struct guard *guard, struct error *error);
/* From here on the kernel enforces. The census then adopts whoever was in the cgroup before. */
MUST_CHECK int slot_switch_on(struct guard guard, __u64 cgroup, struct census *census,
                              struct error *error);
/* Moving to LG_ENDING stops the enforcing. */
void slot_set_phase(struct guard guard, enum lg_phase phase);
void slot_set_pids_max(struct guard guard, __s64 limit);
/* Counts as lost what a hook had numbered when the guard ended, and will not queue now. */
void slot_write_off(struct guard guard);

/* Notes an append to the log before it is written. Closing sets the tally if it was. */
void slot_open_journal(struct guard guard, struct lg_journal journal);
void slot_close_journal(struct guard guard, bool was_written);
