/* The kernel's view of the requests that liveguard.h sends. Numbers and layout never change. */
#pragma once

#include "integers.h"

#define LG_SCOPE_MAGIC 0x4c475244
#define LG_SCOPE_ANSWER 2048
#define LG_SCOPE_WAIVERS 16
#define LG_SCOPE_BINDINGS 32
#define LG_SCOPE_DEPTH 16
#define LG_SCOPES_MAX 8192

enum lg_scope_op {
    LG_SCOPE_PING = 1,
    LG_SCOPE_ENTER,
    LG_SCOPE_LEAVE,
    LG_SCOPE_DENIALS,      /* the argument picks ten bits of the count */
    LG_SCOPE_LAST_RULE,    /* the argument picks a byte of the id; byte 0 starts a reading */
    LG_SCOPE_KEEPS,        /* the argument points to NAME=VALUE */
    LG_SCOPE_RULE,         /* the argument is the hash of an id */
    LG_SCOPE_NESTING,      /* how many scopes the thread is in */
    LG_SCOPE_LAST_EVENT,   /* the argument picks a byte of the last denial's record (event.h) */
    LG_SCOPE_ALLOW,        /* only by a link, as docs/reference.md describes */
    LG_SCOPE_PROGRAM = 12, /* the argument picks a byte of the path of what words that record */
    LG_SCOPE_RECORD,       /* not by a link; the flags are a guard's id (kernel/legend.h) */
};

enum lg_scope_flag {
    LG_SCOPE_ISOLATE = 1 << 0,
    LG_SCOPE_ALLOW_ALL = 1 << 1,
    LG_SCOPE_REVOKE = 1 << 2,
    LG_SCOPE_APART = 1 << 3, /* the scopes around it do not count its denials */
};

/*
 * The flags of LG_SCOPE_DENIALS, LG_SCOPE_LAST_* and LG_SCOPE_PROGRAM hold one of these, and above
 * it how many scopes to step outwards first. So a test runner can watch its own scope from inside a
 * test's.
 */
enum lg_scope_tally {
    LG_TALLY_ALL,
    LG_TALLY_CURRENT, /* all but the late ones */
    LG_TALLY_LATE,    /* from a scope directly inside that was left with LG_SCOPE_REVOKE */
    LG_TALLY_DIRECT,  /* in this scope itself, and none inside it */
    LG_TALLIES,
};

#define LG_SCOPE_OUTWARDS_SHIFT 8

enum lg_scope_rule_answer {
    LG_SCOPE_RULE_UNKNOWN,
    LG_SCOPE_RULE_FIXED,
    LG_SCOPE_RULE_WAIVABLE,
};

struct lg_scope_request {
    __u32 op;
    __u32 flags;
    __u64 argument; /* to enter: points to the terms */
};

/* Hashes end at the first zero. */
struct lg_scope_terms {
    char label[256];
    __u64 waivers[LG_SCOPE_WAIVERS];
    struct {
        __u64 name;
        __u64 value;
    } bindings[LG_SCOPE_BINDINGS];
};
