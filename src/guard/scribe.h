/*
 * Only root can move events from the ring to the logs. So that a user need not be root to see them,
 * and no client waits for its denial, an attached guard has a scribe: a process that does so until
 * the guard ends. The guard does not depend on it.
 */
#pragma once

#include <sys/types.h>

#include "base/error.h"

/*
 * Starts one outside every cgroup that can be guarded, and so must come before the guard. Returns
 * a descriptor, whose closing ends a scribe that has no guard yet, or -1.
 */
int scribe_start(void);
/* Warns if the user will need root after all. */
void scribe_assign(int scribe, uid_t user, const char *name);

/* Without root: waits until the guard's log is up to date, or all of ours for NULL. */
MUST_CHECK int scribe_await(const char *name, struct error *error);
