/* The other end of a connection, as an event's record has it. */
#pragma once

#include "event.h"

#define LG_ADDRESS_BITS 128
#define LG_SOCKET_PATH_BYTES 128
/* As in a struct sockaddr_un. A relay's name is filled up with NULs, and has a mark for each word.
 */
#define LG_SOCKET_NAME_BYTES 108
#define LG_SOCKET_NAME_WORDS 14

/* IPv6, in the network's byte order. An IPv4 address is mapped, as ::ffff:a.b.c.d. */
struct lg_address {
    __u32 words[4];
};

/*
 * The text of an LG_KIND_ENDPOINT event starts with this. Then come the database, which may be
 * empty, and the listener's cgroup, last name first.
 */
struct lg_endpoint {
    struct lg_address address;
    __u16 port;
    __u8 is_local;
    __u8 is_datagram;
    __u8 concerns; /* for the relay: why the connection was led to it */
    __u8 padding[3];
    struct lg_process listener;
    __u32 waiting_inode; /* of the client's socket, if that would wait for an answer for ever */
    __u32 waiting_pid;   /* in its own namespace */
    char path[LG_SOCKET_PATH_BYTES]; /* of a Unix socket, or "@" and an abstract name */
};
