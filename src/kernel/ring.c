#include "kernel/ring.h"

#include <linux/bpf.h>
#include <sys/mman.h>

/* The map is a page with the consumer's position, one with the producer's, then the data twice. */
#define PAGE 4096UL
#define WINDOW_STEP (64 * PAGE)
#define WINDOW_SIZE (WINDOW_STEP + PAGE)
#define BUSY_WAITS 200

struct mapping {
    void *memory;
    size_t size;
    size_t offset;
};

static void mapping_drop(struct mapping *mapping)
{
    if (mapping->memory)
        munmap(TAKE(mapping->memory), mapping->size);
}

static void *mapping_show(struct mapping *mapping, int map, size_t offset, int protection)
{
    if (mapping->memory && mapping->offset == offset)
        return mapping->memory;
    mapping_drop(mapping);

    void *memory = mmap(NULL, mapping->size, protection, MAP_SHARED, map, (off_t)offset);

    mapping->offset = offset;
    mapping->memory = memory == MAP_FAILED ? NULL : memory;
    return mapping->memory;
}

/* A writer that was preempted holds up the events behind its own. */
static __u32 await_header(const __u32 *header)
{
    __u32 value = __atomic_load_n(header, __ATOMIC_ACQUIRE);

    for (int wait = 0; value & BPF_RINGBUF_BUSY_BIT && wait < BUSY_WAITS; wait++) {
        usleep(1000);
        value = __atomic_load_n(header, __ATOMIC_ACQUIRE);
    }
    return value;
}

int ring_consume(const struct engine *engine, ring_handler *handle, void *context,
                 struct error *error)
{
    int map = engine->maps[ENGINE_RING];
    CLEANUP(mapping_drop) struct mapping consumer_page = {.size = PAGE};
    CLEANUP(mapping_drop) struct mapping producer_page = {.size = PAGE};
    CLEANUP(mapping_drop) struct mapping window = {.size = WINDOW_SIZE};
    unsigned long *consumer = mapping_show(&consumer_page, map, 0, PROT_READ | PROT_WRITE);
    const unsigned long *producer = mapping_show(&producer_page, map, PAGE, PROT_READ);

    if (!consumer || !producer)
        return error_errno(error, "cannot map the ring of events");
    for (unsigned long at = *consumer, end = __atomic_load_n(producer, __ATOMIC_ACQUIRE);
         at < end;) {
        size_t offset = at % LG_RING_BYTES, start = offset - offset % WINDOW_STEP;
        const char *data = mapping_show(&window, map, 2 * PAGE + start, PROT_READ);

        if (!data)
            return error_errno(error, "cannot map the ring of events");
        data += offset - start;

        __u32 size = await_header((const __u32 *)data);

        if (size & BPF_RINGBUF_BUSY_BIT)
            break;
        handle((const struct lg_event *)(data + BPF_RINGBUF_HDR_SZ), size, context);
        at += (BPF_RINGBUF_HDR_SZ + size + 7) & ~7UL;
        __atomic_store_n(consumer, at, __ATOMIC_SEQ_CST);
    }
    return 0;
}
