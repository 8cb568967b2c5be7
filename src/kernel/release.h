/*
 * Before Linux 6.5, whoever drops the last reference to a link waits while the kernel detaches it:
 * seconds, for all of ours. An io_uring drops the files that are registered with it from a kernel
 * worker, so nobody waits, and no process of ours has to linger.
 */
#pragma once

/* Returns a descriptor that holds the build's links, to close once they are unpinned; or -1. */
int release_hold_links(const char *build);
