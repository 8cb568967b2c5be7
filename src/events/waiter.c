#include "events/waiter.h"

#include <fcntl.h>

#include "events/drain.h"
#include "events/log.h"
#include "kernel/strangers.h"

#define UNWATCHED_INTERVAL_MS 250
/* In a flood this batches the events, and gives other commands a turn at the lock. */
#define GATHER_US 2000

static void drop_rings(struct waiter *waiter)
{
    while (waiter->ring_count)
        cleanup_close(&waiter->rings[--waiter->ring_count]);
}

void waiter_free(struct waiter *waiter)
{
    drop_rings(waiter);
    cleanup_close(&waiter->watch);
}

int waiter_drain(struct waiter *waiter, struct error *error)
{
    AUTO_ENGINES(engines);
    int r = engines_open(&engines, false, error);

    drop_rings(waiter);
    for (size_t i = 0; i < engines.count && i < WAITER_RINGS_MAX; i++)
        if (engines.items[i].loaded)
            waiter->rings[waiter->ring_count++] =
                fcntl(engines.items[i].maps[ENGINE_RING], F_DUPFD_CLOEXEC, 0);
    if (r == 0)
        r = drain_events(&engines, error);
    return r < 0 ? r : strangers_put_back(&engines, error);
}

bool waiter_wait(struct waiter *waiter, struct pollfd *others, size_t count, int timeout)
{
    struct pollfd fds[1 + WAITER_OTHERS_MAX + WAITER_RINGS_MAX] = {{waiter->watch, POLLIN, 0}};
    struct pollfd *rings = fds + 1 + count;
    bool has_events = false;

    for (size_t i = 0; i < count; i++)
        fds[1 + i] = others[i];
    for (size_t i = 0; i < waiter->ring_count; i++)
        rings[i] = (struct pollfd){waiter->rings[i], POLLIN, 0};

    int ready = poll(fds, 1 + count + waiter->ring_count,
                     waiter->watch < 0 ? UNWATCHED_INTERVAL_MS : timeout);

    for (size_t i = 0; i < count; i++)
        others[i] = fds[1 + i];
    for (size_t i = 0; i < waiter->ring_count; i++)
        has_events |= rings[i].revents;
    /* Closing a watch makes the kernel wait, so a job that ends at once never gets one. */
    if (ready == 0 && waiter->watch < 0)
        waiter->watch = log_watch();
    if (has_events || fds[0].revents)
        usleep(GATHER_US);
    log_watch_clear(waiter->watch);
    return has_events || ready == 0 || !waiter->ring_count;
}
