/*
 * The kernel takes the last link off a function only after every task has been seen elsewhere:
 * seconds, for all of ours. Nobody is to wait for that.
 */
#pragma once

#include <linux/types.h>
#include <stddef.h>

/*
 * Both return an io_uring that holds links, or -1. When it is closed, a kernel worker drops them,
 * so no process of ours has to linger.
 */

/* Closes these. */
int release_hold(int *links, size_t count);
/*
 * One link on each function that an earlier enforcer still has. A loader would queue behind the
 * removal of the last ones; while it holds these, there is none.
 */
int release_hold_leftovers(void);

/* The links of ours that the kernel has yet to drop. One can simply be pinned again. */
struct survivors {
    int *links;
    __u32 *programs;
    size_t count;
};

void survivors_gather(struct survivors *survivors);
/* The link of this program, or -1. */
int survivors_take(struct survivors *survivors, int program);
/* Lets the others go, in the background. */
void survivors_release(struct survivors *survivors);
