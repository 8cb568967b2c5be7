/* What a hook tells the rules and the event about the call that it is judging. */
#pragma once

#include "lib/base.h"

enum act_weight {
    ACT_FIRM,
    ACT_TENTATIVE, /* see tentative.h */
    ACT_QUIET,     /* it is refused, but that is no denial */
    ACT_REMARK,    /* it passes, and is only reported */
};

struct act {
    u64 task;   /* the target, if it is a process */
    u64 source; /* where the target's text starts: a cgroup, a dentry, an array, a string */
    u64 limit;  /* where it ends: the anchor's dentry, or a length; for a bus call, more strings */
    u64 anchor;
    u32 scope;
    u32 detail;
    u8 kind;
    u8 stage;  /* rises from hook to hook within one system call */
    u8 part;   /* rises within one hook */
    u8 compat; /* `source` holds 32-bit pointers */
    u8 many;   /* the hook runs once for each of several targets */
    u8 refused;
    u8 weight; /* enum act_weight */
    u8 padding;
};
