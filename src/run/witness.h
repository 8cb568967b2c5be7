/*
 * The job shares our process group, so a signal to the group has reached it already, and must not
 * be forwarded as well. Nothing in a signal says how it was aimed; a second, idle member does.
 */
#pragma once

#include <stdbool.h>
#include <sys/types.h>

#include "base/error.h"

struct witness {
    pid_t pid;
    int channel;
};

/* The signals to witness must be blocked already. */
MUST_CHECK int witness_start(struct witness *witness, struct error *error);
/* Whether the witness got this signal too. Each delivery answers once. */
bool witness_saw(const struct witness *witness, int signal);
void witness_stop(struct witness *witness);
