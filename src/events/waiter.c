#include "events/waiter.h"

#include <fcntl.h>

#include "events/drain.h"
#include "events/log.h"
#include "subjects/subject.h"

#define UNWATCHED_INTERVAL_MS 250
/* In a flood this batches the events, and gives other commands a turn at the lock. */
#define GATHER_US 2000

void waiter_free(struct waiter *waiter)
{
    cleanup_close(&waiter->ring);
    cleanup_close(&waiter->watch);
}

int waiter_drain(struct waiter *waiter, struct error *error)
{
    AUTO_ENFORCER(enforcer);
    int r = enforcer_open(&enforcer, false, error);

    cleanup_close(&waiter->ring);
    if (enforcer.loaded)
        waiter->ring = fcntl(enforcer.maps[ENFORCER_RING], F_DUPFD_CLOEXEC, 0);
    if (r == 0)
        r = drain_events(&enforcer, error);
    return r < 0 ? r : SUBJECTS_ASK(tidy, &enforcer, error);
}

bool waiter_wait(struct waiter *waiter, struct pollfd *others, size_t count, int timeout)
{
    struct pollfd fds[2 + WAITER_OTHERS_MAX] = {{waiter->watch, POLLIN, 0},
                                                {waiter->ring, POLLIN, 0}};

    for (size_t i = 0; i < count; i++)
        fds[2 + i] = others[i];

    int ready = poll(fds, 2 + count, waiter->watch < 0 ? UNWATCHED_INTERVAL_MS : timeout);
    bool has_events = fds[1].revents;

    for (size_t i = 0; i < count; i++)
        others[i] = fds[2 + i];
    /* Closing a watch makes the kernel wait, so a job that ends at once never gets one. */
    if (ready == 0 && waiter->watch < 0)
        waiter->watch = log_watch();
    if (has_events || fds[0].revents)
        usleep(GATHER_US);
    log_watch_clear(waiter->watch);
    return has_events || ready == 0 || waiter->ring < 0;
}
