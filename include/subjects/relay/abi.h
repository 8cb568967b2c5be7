/* What a guard's relay and the kernel say to each other, whatever it relays. */
#pragma once

#include "integers.h"
#include "subjects/table.h"

/* A request is signal 0 to the relay itself, with this si_errno and its address as the value. */
#define LG_RELAY_MAGIC 0x4c47524c

/* enum lg_relay_fact -> its value */
#define LG_MARK_RELAY LG_MARKS_OF_RELAY

enum lg_relay_fact {
    LG_RELAY_BADGE,      /* the inode of a socket that only its processes hold */
    LG_RELAY_ROOT_MOUNT, /* of its root directory */
    LG_RELAY_ROOT_INODE,
};

/* Subjects have more: see subjects/table.h. */
enum lg_relay_op {
    LG_RELAY_PING,
    LG_RELAY_ENLIST,     /* the caller becomes a protected process */
    LG_RELAY_DIED,       /* logs that; the first text is what it relayed */
    LG_RELAY_AMENDMENTS, /* the last byte of their count */
    LG_RELAY_RECORD,     /* the value names a byte of the guard's */
};

/* As the call's errno. */
enum lg_relay_answer {
    LG_RELAY_NO = 2048,
    LG_RELAY_YES,
    LG_RELAY_GONE, /* there is no such guard */
    LG_RELAY_BYTE, /* and the byte above it */
};

struct lg_relay_request {
    __u32 op;
    __u32 guard;
    __u32 badge;  /* a descriptor. Root needs none */
    __u32 socket; /* a connection that the relay has accepted */
    __u32 uid;    /* this and the strings are the client's */
    __u32 detail;
    __u64 strings[4]; /* where its arguments start and end, and its environment */
    __u64 texts[3];
    __u64 object;
    __u64 value;
};
