/* What this machine must offer before a guard can work. */
#pragma once

#include <stdbool.h>

#include "base/error.h"

/* The first check, and the only one that is about the caller. */
#define HOST_ROOT_CHECK "root"

struct host_check {
    const char *name; /* NULL ends the table */
    const char *passed;
    int (*run)(struct error *error);
    bool needs_root; /* to give any answer */
};

extern const struct host_check host_checks[];

/* Runs the checks up to the first that fails. */
MUST_CHECK int host_require(struct error *error);

/* What to try after the kernel has refused our programs with `result`. */
const char *host_advice(int result);

/* False only if the kernel's list of LSMs is there to read, and lacks bpf. */
bool host_may_have_bpf_lsm(void);
/* Whether we see every process, under the number that the kernel itself uses. */
bool host_sees_all_processes(void);

/* Whether the kernel can lead a Unix socket to a relay. It takes root. */
bool host_can_lead_unix_sockets(void);
