/* Signals between `run` and its command, so that the two look like one process. */
#pragma once

#include <sys/signalfd.h>

#include "run/spare.h"
#include "run/witness.h"

/* Passes on a signal that we got, unless the command got it too. */
void forward_signal(const struct witness *witness, const struct spare *spare, pid_t command,
                    const struct signalfd_siginfo *info);

/* The command was stopped by this signal: stops us as well, so that the shell sees it. */
void forward_stop(int signal);
