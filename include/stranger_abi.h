/* The map "strangers": processes that a job has pulled into one of its cgroups, by lg_pid_key. */
#pragma once

#include "integers.h"

#define LG_STRANGERS_MAX 4096

struct lg_stranger {
    __u64 home;    /* the id of the cgroup that it was taken from */
    __u64 cgroup;  /* the address of the one that it was pulled into */
    __u32 unit_of; /* a guard that protects the unit at `home`, or 0 */
    __u32 has_left;
};

/* The `detail` of an event of cgroup-control. */
enum lg_cgroup_offence {
    LG_CGROUP_OUT_OF_BOUNDS,
    LG_CGROUP_HAS_STRANGER,
    LG_CGROUP_IS_TRAP, /* a process that is moved in could be killed or frozen for good */
    LG_CGROUP_PULLED,
    LG_CGROUP_PULLED_INTO_TRAP,
};
