/* The one table of the places where the BPF object attaches. */
#pragma once

#include <linux/types.h>
#include <stdbool.h>

/* Among `rules`: the command rules of a policy. */
#define HOOK_COMMAND_RULES (1ULL << 32)
/* Among `rules`: every guard needs the hook. */
#define HOOK_ALWAYS (~0ULL)

enum hook_copies {
    COPIES_ONE,  /* it is never skipped */
    COPIES_HALF, /* which keeps loading short */
    COPIES_ALL,  /* a loop in the job can keep it busy */
};

struct hook {
    const char *section;
    __u64 rules; /* a bit for each enum lg_rule that needs it */
    enum hook_copies copies;
    bool optional;        /* some kernels lack it */
    bool for_sendpage;    /* only kernels before 6.5 need it */
    bool returns_nothing; /* so fmod_ret has no result to modify, and fentry stands in */
    int old_parameters;   /* with this many, its HOOK_OLD() program is the one that fits */
    const char *security; /* its function, if that is not security_NAME() */
};

/* NULL if the table has no such row. */
const struct hook *hook_of_section(const char *section);
/* NAME for the section "lsm/NAME[/VARIANT]"; NULL for a tracepoint or an iterator. */
char *hook_lsm_name(const struct hook *hook);
/* Under fmod_ret, N copies of a program let nothing through while at most N tasks share a CPU. */
unsigned hook_copy_count(const struct hook *hook);
/* Changes with the table. */
__u64 hooks_hash(void);
