/* What the kernel and the loader share about live-service and remote. */
#pragma once

#include "event.h"
#include "hash.h"

/* Open connections, of all jobs together, on which a send may break a rule. */
#define LG_CONNECTIONS_MAX 32768
#define LG_ADDRESS_BITS 128
#define LG_SOCKET_PATH_BYTES 128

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
    struct lg_process listener;
    char path[LG_SOCKET_PATH_BYTES]; /* of a Unix socket, or "@" and an abstract name */
};

/* The event's `detail` is one of these, an enum lg_database_objection, or 0. */
#define LG_CONNECTIONS_FULL 0x100
#define LG_PORT_BOUND 0x101

/* The keys of LG_MARK_CONNECT_SETTING. */
enum lg_connect_setting {
    LG_CONNECT_HOME_NET,     /* the inode number of the loader's network namespace */
    LG_CONNECT_ANY_DATABASE, /* the database rule was switched off, so PostgreSQL is open */
};

static inline __u64 lg_address_half(const struct lg_address *address, int half, __u32 prefix)
{
    __u64 bits = (__u64)__builtin_bswap32(address->words[half ? 2 : 0]) << 32 |
                 __builtin_bswap32(address->words[half ? 3 : 1]);
    __s32 kept = (__s32)prefix - 64 * half;

    return kept >= 64 ? bits : kept <= 0 ? 0 : bits >> (64 - kept);
}

/* The same for each address of a range. Port 0 stands for all. */
static inline __u64 lg_range_hash(const struct lg_address *address, __u32 prefix, __u16 port)
{
    __u64 hash = lg_name_step(LG_TEXT_SEED, prefix << 16 | port);

    hash = lg_name_step(hash, lg_address_half(address, 0, prefix));
    return lg_name_step(hash, lg_address_half(address, 1, prefix));
}
