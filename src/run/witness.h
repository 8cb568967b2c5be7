/*
 * The job shares our process group, so a signal to the group has reached it already, and must not
 * be forwarded as well. Nothing in a signal says how it was aimed; a second, idle member does.
 */
#pragma once

#include <stdbool.h>
#include <sys/types.h>

#include "sys/user.h"

struct witness {
    pid_t pid;
    int channel;
};

/* The signals to witness must be blocked already. It is the job's user, so the same ones reach it.
 */
MUST_CHECK int witness_start(struct witness *witness, const struct user *user, struct error *error);
/* Whether the witness got this signal too. Each delivery answers once. */
bool witness_saw(const struct witness *witness, int signal);
void witness_stop(struct witness *witness);
