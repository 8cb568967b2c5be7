/* Buffers too big for the stack. They are claimed, not per CPU, because a hook can be preempted. */
#pragma once

#include "core/scope.h"

#define SCRATCH_BUFFERS 128
#define EVENT_TEXT_BYTES 2048

struct event_buffer {
    struct lg_event head;
    /* The slack keeps any piece at any offset in bounds for the verifier. */
    char text[EVENT_TEXT_BYTES + LG_TARGET_BYTES];
};

_Static_assert(LG_LABEL_BYTES + LG_ACTOR_ARGV_BYTES + LG_TARGET_BYTES < EVENT_TEXT_BYTES, "fits");

struct scratch {
    union {
        struct event_buffer event;
        struct scope scope;
    };
    u64 claimed;
};

static struct scratch scratch_pool[SCRATCH_BUFFERS];

INLINE struct scratch *scratch_get(u32 number)
{
    return number < SCRATCH_BUFFERS ? SLOT(scratch_pool, number) : NULL;
}

static long scratch_claim_step(u32 index, u64 *claimed)
{
    u32 number = (bpf_get_smp_processor_id() + index) % SCRATCH_BUFFERS;

    if (__sync_val_compare_and_swap(&SLOT(scratch_pool, number)->claimed, 0, 1) != 0)
        return LOOP_GO_ON;
    *claimed = number;
    return LOOP_STOP;
}

/* Returns a buffer's number; one that scratch_get() does not know if all are taken. */
INLINE u32 scratch_claim(void)
{
    u64 claimed = SCRATCH_BUFFERS;

    slow_loop(SCRATCH_BUFFERS, scratch_claim_step, &claimed);
    return claimed;
}

INLINE void scratch_release(struct scratch *scratch)
{
    __sync_lock_test_and_set(&scratch->claimed, 0);
}

/* A buffer as any struct that fits, not cleared. NULL if all are taken. */
#define SCRATCH_CLAIM(type)                                                                        \
    ({                                                                                             \
        _Static_assert(sizeof(type) <= sizeof(struct event_buffer), "it fits a buffer");           \
        (type *)scratch_get(scratch_claim());                                                      \
    })
#define SCRATCH_RELEASE(pointer) scratch_release((struct scratch *)(pointer))
