/* The one table of the places where the BPF object attaches. */
#pragma once

#include <linux/types.h>
#include <stdbool.h>
#include <stddef.h>

#include "rules.h"

#define HOOKS_OF_ALL_RULES (~0U)
/* It goes with the rules' bits, but depends on the machine. */
#define HOOKS_OF_BTRFS (1U << 31)
_Static_assert(LG_BUILTIN_RULES <= 31, "no rule has that bit");
#define HOOKS_OF_NETWORK                                                                           \
    (1U << LG_RULE_LIVE_SERVICE | 1U << LG_RULE_REMOTE | 1U << LG_RULE_DATABASE)

/* BPF_CGROUP_UNIX_CONNECT, which is newer than the headers and the libbpf of Debian 12. */
#define UNIX_CONNECT ((enum bpf_attach_type)49)
#define UNIX_CONNECT_SECTION "cgroup/connect_unix"

enum hook_copies {
    COPIES_ONE,  /* it is never skipped */
    COPIES_HALF, /* which keeps loading short */
    COPIES_ALL,  /* a loop in the job can keep it busy */
};

struct hook {
    const char *section;
    enum hook_copies copies;
    __u32 only_for;       /* it is left out until a guard has one of these rules */
    bool optional;        /* some kernels lack it */
    bool for_sendpage;    /* only kernels before 6.5 need it */
    bool returns_nothing; /* so fmod_ret has no result to modify, and fentry stands in */
    const char *security; /* its function, if that is not security_NAME() */
    const char *kfunc;    /* for one that attaches to no function: the kernel must have this */
};

/* NULL if the table has no such row. */
const struct hook *hook_of_section(const char *section);
/* A row's number, and the reverse, which is NULL past the last. */
size_t hook_number(const struct hook *hook);
const struct hook *hook_at(size_t number);
bool hook_is_for(const struct hook *hook, __u32 rules);
/* NAME for the section "lsm/NAME[/VARIANT]"; NULL for a tracepoint or an iterator. */
char *hook_lsm_name(const struct hook *hook);
/* Under fmod_ret, N copies of a program let nothing through while at most N tasks share a CPU. */
unsigned hook_copy_count(const struct hook *hook);
/* The `only_for` of all hooks that these rules need on this machine. */
__u32 hooks_on_demand(__u32 rules);
/* Changes with the table. */
__u64 hooks_hash(void);
