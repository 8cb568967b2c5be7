/* Sleeps until there may be more to read in the logs, and does its share of the draining. */
#pragma once

#include <poll.h>
#include <stdbool.h>

#include "base/cleanup.h"
#include "base/error.h"

struct waiter {
    int ring;
    int watch;
};

#define AUTO_WAITER(name) CLEANUP(waiter_free) struct waiter name = {.ring = -1, .watch = -1}
#define WAITER_OTHERS_MAX 2

void waiter_free(struct waiter *waiter);

/* Drains the ring, and from then on watches the one that is loaded now, if any. */
int waiter_drain(struct waiter *waiter, struct error *error);

/* Also returns for one of `others`, or after `timeout` ms. True if it is time to drain. */
bool waiter_wait(struct waiter *waiter, struct pollfd *others, size_t count, int timeout);
