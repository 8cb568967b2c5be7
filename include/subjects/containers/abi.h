/* What a guard's relay for containers and the kernel say to each other. */
#pragma once

#include "endpoint.h"
#include "hash.h"
#include "integers.h"
#include "subjects/table.h"

/* A request is signal 0 to the relay itself, with this si_errno and its address as the value. */
#define LG_RELAY_MAGIC 0x4c47524c

/* The place of a socket -> enum lg_engine_socket */
#define LG_MARK_ENGINE_SOCKET LG_MARKS_OF_CONTAINERS

enum lg_engine_socket {
    LG_SOCKET_OF_ENGINE = 1,
    LG_SOCKET_OF_RELAY,
};

enum lg_relay_op {
    LG_RELAY_PING,
    LG_RELAY_OBJECT,    /* the texts are the event's; yes means that the act may pass */
    LG_RELAY_CONTAINER, /* the first text is the label of its events */
    LG_RELAY_STARTING,  /* the same, and it counts as running until the next LG_RELAY_CONTAINER */
    LG_RELAY_ENDPOINT,
    LG_RELAY_MAKE_ROOM, /* forgets the containers that do not run */
    LG_RELAY_IS_HELD,   /* whether a process of the container has joined the guard */
    LG_RELAY_REMARK, /* as LG_RELAY_OBJECT, for an act that has passed: it is logged as audited */
};

/* As the call's errno. */
enum lg_relay_answer {
    LG_RELAY_NO = 2048,
    LG_RELAY_YES,
};

struct lg_relay_request {
    __u32 op;
    __u32 guard;
    __u32 socket; /* a descriptor with the relay's address. Only its holder may ask */
    __u32 uid;    /* this and the arguments are those of the socket's peer */
    __u64 arguments;
    __u64 argument_bytes;
    __u64 texts[3];
    __u64 container;
    __u64 endpoint;
};

/* As in a struct sockaddr_un, and filled up with NULs. */
struct lg_socket_path {
    char text[108];
};

/* The engine under each of its names, and the relays of the jobs around this one. */
#define LG_REDIRECT_PATHS_MAX 16

struct lg_redirect {
    __u32 guard;
    __u32 relay_pid; /* under `attach`, it may be in the job's cgroup */
    int root_mount;
    struct lg_socket_path relay;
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
