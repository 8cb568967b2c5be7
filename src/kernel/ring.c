#include "kernel/ring.h"

#include <bpf/libbpf.h>
#include <poll.h>

#define BUSY_WAITS 200

struct reading {
    ring_handler *handle;
    void *context;
    size_t bytes;
};

/* A flood never lets libbpf reach the end. What was there at the start fits in one ring. */
static int take(void *context, void *event, size_t size)
{
    struct reading *reading = context;

    reading->handle(event, size, reading->context);
    reading->bytes += size;
    return reading->bytes < LG_RING_BYTES ? 0 : -ECANCELED;
}

static bool holds_events(const struct engine *engine)
{
    return poll(&(struct pollfd){engine->maps[ENGINE_RING], POLLIN, 0}, 1, 0) != 0;
}

int ring_consume(const struct engine *engine, ring_handler *handle, void *context,
                 struct error *error)
{
    struct reading reading = {handle, context, 0};

    if (!holds_events(engine))
        return 0;

    struct ring_buffer *ring = ring_buffer__new(engine->maps[ENGINE_RING], take, &reading, NULL);

    if (!ring)
        return error_errno(error, "cannot map the ring of events");
    /* A writer that was preempted holds up the events behind its own. */
    for (int wait = 0; ring_buffer__consume(ring) >= 0 && holds_events(engine) && wait < BUSY_WAITS;
         wait++)
        usleep(1000);
    ring_buffer__free(ring);
    return 0;
}
