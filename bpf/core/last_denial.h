/* The record of each scope's last denial, for a test runner that may not read the log. */
#pragma once

#include "core/scratch.h"

struct last_denial {
    u32 scope;
    u32 size;
    _Alignas(u64) u8 record[sizeof(struct lg_event) + EVENT_TEXT_BYTES];
};

/* Scopes share the slots, since a runner asks at once. */
static struct last_denial last_denials[64];

INLINE struct last_denial *last_denial_slot(u32 scope)
{
    return SLOT(last_denials, scope / 2); /* ids are odd */
}

INLINE void last_denial_keep(u32 scope, const struct event_buffer *event, u64 size)
{
    struct last_denial *last = scope ? last_denial_slot(scope) : NULL;

    barrier_var(size);
    if (!last || size > sizeof(last->record) ||
        (event->head.flags & LG_TENTATIVE && last->scope == scope))
        return;
    bpf_probe_read_kernel(last->record, size, event);
    last->scope = scope;
    last->size = size; /* what follows may be another job's */
}

INLINE void last_denial_forget(u32 scope, u64 number)
{
    struct last_denial *last = last_denial_slot(scope);

    if (last->scope == scope && ((struct lg_event *)last->record)->number == number)
        last->scope = 0;
}

INLINE int last_denial_byte(u32 scope, u64 at)
{
    struct last_denial *last = scope ? last_denial_slot(scope) : NULL;

    barrier_var(at);
    if (!last || last->scope != scope || at >= last->size || at >= sizeof(last->record))
        return -ENOENT;
    return last->record[at];
}
