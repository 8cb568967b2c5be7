/* What the kernel and the loader share about live-service and remote. */
#pragma once

#include "endpoint.h"
#include "hash.h"
#include "subjects/table.h"

/* Open connections, of all jobs together, on which a send may break a rule. */
#define LG_CONNECTIONS_MAX 32768

enum lg_network_mark_kind {
    LG_MARK_CONNECT_SETTING = LG_MARKS_OF_NETWORK, /* enum lg_connect_setting -> its value */
    LG_MARK_CONNECT_PORT,                          /* -> enum lg_port_use */
    LG_MARK_CONNECT_RANGE,                         /* lg_range_hash() -> enum lg_standing */
    LG_MARK_CONNECT_PREFIX,  /* 0, 1, ... -> 1 + a length that some range has */
    LG_MARK_CONNECT_PROGRAM, /* name */
    LG_MARK_SHARED_PORT,     /* a UDP port that the job may bind beside an outsider */
    LG_MARK_DETOUR_SOCKET,   /* 0, 1, ... -> that word of the relay's name */
};

/* Port 0 stands for what has none, such as ping; with LG_PORT_NAMED, for every port. */
enum lg_port_use {
    LG_PORT_LOCAL = 1 << 0, /* allowed on this machine */
    LG_PORT_OPEN = 1 << 1,  /* allowed on every other */
    LG_PORT_FETCH = 1 << 2, /* the same for a fetcher */
    LG_PORT_PROXY = 1 << 3, /* the last and the next hold on this machine too */
    LG_PORT_WEB = 1 << 4,   /* led to the relay */
    LG_PORT_NAMED = 1 << 5, /* some name is allowed on it */
};

enum lg_standing {
    LG_ADDRESS_ALLOWED = 1 << 0,
    LG_ADDRESS_NAMED = 1 << 1, /* an allowed name had it when that was looked up */
    LG_ADDRESS_SILENT = 1 << 2,
};

/* What a guard has to say on a connection. */
enum lg_concern {
    LG_CONCERN_LIVE_SERVICE = 1 << 0,
    LG_CONCERN_REMOTE = 1 << 1,
    LG_CONCERN_DATABASE = 1 << 2, /* it may be a database's, and then that rule alone decides */
    LG_CONCERN_WEB = 1 << 3,      /* the relay decides, by the host that the client asks for */
    LG_CONCERN_LOOK = 1 << 4,     /* and lets GET and HEAD pass */
};

/* The event's `detail` is one of these, an enum lg_database_objection, or 0. */
#define LG_CONNECTIONS_FULL 0x100
#define LG_PORT_BOUND 0x101
#define LG_WEB_HOST 0x102    /* the text is its name */
#define LG_WEB_PROXIED 0x103 /* the text is HOST:PORT */
#define LG_WEB_CHANGE 0x104  /* the text is the method */

/* The keys of LG_MARK_CONNECT_SETTING. */
enum lg_connect_setting {
    LG_CONNECT_HOME_NET, /* the inode number of the caller's network namespace */
    LG_CONNECT_BROWSES,
    LG_CONNECT_RELAY_PORT,
    LG_CONNECT_RELAY_INODE, /* of its listener there */
};

/* About the request's `socket`. The `object` is a rule, and the first text goes into the event. */
enum lg_detour_op {
    LG_DETOUR_ENDPOINT = LG_RELAY_OPS_OF_NETWORK, /* the value names a byte of the true one */
    LG_DETOUR_SENDER,                             /* the same of the last sender's PID */
    LG_DETOUR_END,
    LG_DETOUR_JUDGE,       /* yes lets the act pass */
    LG_DETOUR_JUDGE_AGAIN, /* the same, but only a denial is logged */
    LG_DETOUR_WOULD_PASS,  /* nothing is */
    LG_DETOUR_REMARK,      /* it is logged as noted */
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
