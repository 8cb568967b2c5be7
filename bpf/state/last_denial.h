/* The record of each scope's last denial, for a test runner that may not read the log. */
#pragma once

#include "state/scratch.h"

#define LAST_DENIALS 64

struct last_denial {
    u32 scope;
    u32 size;
    u8 record[sizeof(struct lg_event) + EVENT_TEXT_BYTES];
};

/* Scopes share the slots, since a runner asks at once. */
MAP(last_denials, BPF_MAP_TYPE_ARRAY, u32, struct last_denial, LAST_DENIALS, 0);

INLINE struct last_denial *last_denial_slot(u32 scope)
{
    u32 slot = scope / 2 % LAST_DENIALS; /* ids are odd */

    return bpf_map_lookup_elem(&last_denials, &slot);
}

INLINE void last_denial_keep(u32 scope, const struct event_buffer *event, u64 size)
{
    struct last_denial *last = scope ? last_denial_slot(scope) : NULL;

    barrier_var(size);
    if (!last || size > sizeof(last->record))
        return;
    bpf_probe_read_kernel(last->record, size, event);
    last->scope = scope;
    last->size = size; /* what follows may be another job's */
}

INLINE int last_denial_byte(u32 scope, u64 at)
{
    struct last_denial *last = scope ? last_denial_slot(scope) : NULL;

    barrier_var(at);
    if (!last || last->scope != scope || at >= last->size || at >= sizeof(last->record))
        return -ENOENT;
    return last->record[at];
}
