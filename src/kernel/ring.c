#include "kernel/ring.h"

#include <bpf/libbpf.h>
#include <poll.h>

#include "base/clock.h"

#define BUSY_WAITS 200
#define NEWER_EVENTS 64

struct reading {
    ring_handler *handle;
    void *context;
    int64_t start;
    unsigned newer;
};

/* A flood never lets libbpf reach the end, so stop at what has happened since the start. */
static int take(void *context, void *data, size_t size)
{
    struct reading *reading = context;
    const struct lg_event *event = data;

    reading->handle(event, size, reading->context);
    reading->newer += (int64_t)event->boot_time > reading->start;
    return reading->newer < NEWER_EVENTS ? 0 : -ECANCELED;
}

static bool holds_events(const struct enforcer *enforcer)
{
    return poll(&(struct pollfd){enforcer->maps[ENFORCER_RING], POLLIN, 0}, 1, 0) != 0;
}

int ring_consume(const struct enforcer *enforcer, ring_handler *handle, void *context,
                 struct error *error)
{
    struct reading reading = {handle, context, clock_ns(CLOCK_BOOTTIME), 0};

    if (!holds_events(enforcer))
        return 0;

    struct ring_buffer *ring =
        ring_buffer__new(enforcer->maps[ENFORCER_RING], take, &reading, NULL);

    if (!ring)
        return error_errno(error, "cannot map the ring of events");
    /* A writer that was preempted holds up the events behind its own. */
    for (int wait = 0;
         ring_buffer__consume(ring) >= 0 && holds_events(enforcer) && wait < BUSY_WAITS; wait++)
        usleep(1000);
    ring_buffer__free(ring);
    return 0;
}
