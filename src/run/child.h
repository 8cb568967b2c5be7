/* The process that becomes the command. It waits at a gate until its guard is proven. */
#pragma once

#include <signal.h>

#include "run/job.h"

/* What the supervisor changes for itself, and the command must get as it was. */
struct inherited {
    sigset_t mask;
    sighandler_t child_handler;
};

struct child {
    pid_t pid;
    int gate;
};

MUST_CHECK int child_start(struct child *child, const struct job *job,
                           const struct inherited *inherited, struct error *error);
/* Lets it run, and leaves the caller's descriptors, but for stderr, to it alone. */
void child_release(struct child *child);
/* Ends a child that was never released. */
void child_abandon(struct child *child);
