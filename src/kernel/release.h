/*
 * The kernel takes the last link off a function only after every task has been seen elsewhere:
 * seconds, for all of ours. Nobody is to wait for that.
 */
#pragma once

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
