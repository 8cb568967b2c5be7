/* Loads the BPF object, attaches its programs and pins it all. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

#include "kernel/targets.h"

struct liveguard_bpf;

/* A hash of all that is pinned for every guard: the object, its hooks and its vocabulary. */
__u64 load_identity(void);

/* Fits an opened object to this kernel, as one of the copies. */
MUST_CHECK int load_choose_programs(struct liveguard_bpf *skeleton, struct targets *targets,
                                    unsigned copy, struct error *error);

/* As LSM programs, or else as up to `copies` fmod_ret programs on each security_*() function. */
MUST_CHECK int load_programs(const char *build, bool lsm, unsigned copies, struct error *error);
