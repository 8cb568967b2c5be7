/* Sleeps until there may be more to drain, or more to read in the logs. */
#pragma once

#include <poll.h>
#include <stdbool.h>

#include "base/cleanup.h"
#include "base/error.h"

#define WAITER_OTHERS_MAX 2

struct waiter {
    int ring;
    int watch;
};

#define AUTO_WAITER(name) CLEANUP(waiter_free) struct waiter name = {.ring = -1, .watch = -1}

void waiter_free(struct waiter *waiter);

/* Takes the lock, drains, and from then on watches the ring that is loaded now. */
MUST_CHECK int waiter_drain(struct waiter *waiter, struct error *error);

/* Also returns for one of `others`, or after `timeout` ms. True if it is time to drain. */
bool waiter_wait(struct waiter *waiter, struct pollfd *others, size_t count, int timeout);
