/* What a guard's relay for containers and the kernel say to each other. */
#pragma once

#include "endpoint.h"
#include "hash.h"
#include "integers.h"
#include "subjects/table.h"

enum lg_containers_mark_kind {
    LG_MARK_ENGINE_SOCKET = LG_MARKS_OF_CONTAINERS, /* place -> true */
    LG_MARK_ENGINE_SPELLING, /* name: a path, before it is resolved, that is led to the relay */
    LG_MARK_ENGINE_RELAY,    /* 0, 1, ... -> that word of the relay's path */
};

/* The `object` of these is a container's key. */
enum lg_containers_relay_op {
    LG_RELAY_OBJECT = LG_RELAY_OPS_OF_CONTAINERS, /* the texts are the event's; yes lets it pass */
    LG_RELAY_CONTAINER,                           /* the first text is the label of its events */
    LG_RELAY_STARTING,  /* the same, and it counts as running until the next LG_RELAY_CONTAINER */
    LG_RELAY_ENDPOINT,  /* the value is its key */
    LG_RELAY_MAKE_ROOM, /* forgets the containers that do not run */
    LG_RELAY_IS_HELD,   /* whether a process of the container has joined the guard */
    LG_RELAY_REMARK, /* as LG_RELAY_OBJECT, for an act that has passed: it is logged as audited */
};

/* Never that of a port. */
static inline __u64 lg_address_key(const struct lg_address *address)
{
    const __u32 *words = address->words;

    return lg_container_key((__u64)words[0] << 32 | words[1], (__u64)words[2] << 32 | words[3]) |
           1ULL << 63;
}

/* A TCP port of this machine. */
static inline __u64 lg_port_key(__u16 port)
{
    return port;
}
