/* Loads the BPF object, and pins its programs and maps. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

#include "kernel/targets.h"

struct liveguard_bpf;

/* A hash of all that is pinned for every guard: the object, its hooks and its vocabulary. */
__u64 load_identity(void);

/* Opens the object and fits it to this kernel, as one of the copies, with the hooks of `rules`. */
MUST_CHECK int load_open(struct targets *targets, unsigned copy, __u32 rules,
                         struct liveguard_bpf **opened, struct error *error);

struct load_order {
    const char *build;
    bool lsm;
    unsigned copies; /* of each fmod_ret program, at most */
    __u32 rules;     /* a bit for each enum lg_rule */
};

/* Leaves out the programs that are pinned already. */
MUST_CHECK int load_programs(const struct load_order *order, struct error *error);
