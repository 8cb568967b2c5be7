/* Tells the user who is holding up one of our processes. Needs no access to the locked file. */
#pragma once

#include <poll.h>
#include <stdbool.h>
#include <sys/types.h>

struct lock_watch {
    pid_t waiter;
    pid_t holder; /* at the last look */
    bool told;
};

/* poll() with no timeout. If the waiter stands long at one holder's flock(), says whose it is. */
void lock_watch_poll(struct lock_watch *watch, struct pollfd *fds, nfds_t count);
