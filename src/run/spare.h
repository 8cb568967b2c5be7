/*
 * A supervisor that was started as root gives that up, and may have no sudo to get it back. So it
 * leaves behind an idle process with a helper's rights, for the two things that it then cannot do.
 */
#pragma once

#include <sys/types.h>

#include "base/error.h"

struct spare {
    pid_t pid; /* 0 if there is none */
    int channel;
};

/* All signals must be blocked already. */
MUST_CHECK int spare_start(struct spare *spare, pid_t command, struct error *error);
/* Returns the channel to a new helper, which can resume a guard but not make one. */
MUST_CHECK int spare_start_helper(const struct spare *spare, struct error *error);
/* kill() for the command or its group, if that has become another user's, as sudo does. */
void spare_signal(const struct spare *spare, pid_t target, int signal);
void spare_stop(struct spare *spare);
