/* A record in the ring: this head, then the label, the actor's arguments and the target's text. */
#pragma once

#include "integers.h"
#include "places.h"

#define LG_RING_BYTES (4 << 20)
/* A guard with this many events waiting may not use the last eighth of the ring. */
#define LG_RING_FAIR_SHARE 100

#define LG_ANCESTORS 4
#define LG_COMM_BYTES 16
#define LG_LABEL_BYTES 256
#define LG_ACTOR_ARGV_BYTES 384
#define LG_TARGET_BYTES 1024
#define LG_BUS_TEXT_BYTES 40

/* The kind decides what the target's text is: always strings, each ended by a NUL. */
enum lg_kind {
    LG_KIND_SIGNAL,      /* the target's cgroup, last name first */
    LG_KIND_BROADCAST,   /* none */
    LG_KIND_EXEC,        /* the arguments */
    LG_KIND_FILE,        /* the path below the anchor, last name first */
    LG_KIND_CGROUP_FILE, /* the file, then its cgroup, last name first */
    LG_KIND_CONNECT,     /* the address */
    LG_KIND_BUS_CALL,    /* the address, the member, its first argument */
    LG_KIND_ENV,         /* the name */
    LG_KIND_PIDS,        /* none */
    LG_KIND_ENDPOINT,    /* a struct first: see connect.h */
    LG_KIND_CONTAINER,   /* the operation, the kind of object, its name */
    LG_KIND_RELAY,       /* what it relayed */
};

enum lg_event_flag {
    LG_ACTOR_CUT = 1 << 0,
    LG_TARGET_CUT = 1 << 1,
    LG_TARGET_EXISTS = 1 << 2,    /* a file's name was taken, as far as the kernel had looked */
    LG_TARGET_TEMPORARY = 1 << 3, /* it was opened as mkstemp() does */
    LG_TENTATIVE = 1 << 7,        /* LG_MARK_RETRACTED may yet take the denial back */
};

#define LG_TENTATIVE_NS 500000000

struct lg_process {
    __u32 pid;
    char comm[LG_COMM_BYTES];
};

struct lg_event {
    __u64 number; /* counts from 1 in each guard */
    __u64 boot_time;
    __u64 anchor;
    __u32 guard;
    __u32 uid;
    __u32 detail; /* a signal, an enum lg_file_op or a limit */
    __u16 rule;
    __u8 action;
    __u8 kind;
    __u16 flags;
    __u16 label_bytes;
    __u16 actor_bytes;
    __u16 target_bytes;
    struct lg_process actor;
    struct lg_process ancestors[LG_ANCESTORS];
    struct lg_process target;
};
