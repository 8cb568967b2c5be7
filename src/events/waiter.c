#include "events/waiter.h"

#include <fcntl.h>
#include <string.h>

#include "events/drain.h"
#include "events/log.h"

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
    AUTO_ENGINE(engine);
    int r = engine_open(&engine, false, error);

    cleanup_close(&waiter->ring);
    if (r == 0)
        r = drain_events(&engine, error);
    if (r == 0 && engine.loaded)
        waiter->ring = fcntl(engine.maps[ENGINE_RING], F_DUPFD_CLOEXEC, 0);
    return r;
}

bool waiter_wait(struct waiter *waiter, struct pollfd *others, size_t count, int timeout)
{
    struct pollfd fds[2 + WAITER_OTHERS_MAX] = {{waiter->ring, POLLIN, 0},
                                                {waiter->watch, POLLIN, 0}};

    memcpy(fds + 2, others, count * sizeof(*fds));

    int ready = poll(fds, 2 + count, waiter->watch < 0 ? UNWATCHED_INTERVAL_MS : timeout);

    memcpy(others, fds + 2, count * sizeof(*fds));
    /* Closing a watch makes the kernel wait, so a job that ends at once never gets one. */
    if (ready == 0 && waiter->watch < 0)
        waiter->watch = log_watch();
    if (fds[0].revents || fds[1].revents)
        usleep(GATHER_US);
    log_watch_clear(waiter->watch);
    return fds[0].revents || ready == 0 || waiter->ring < 0;
}
