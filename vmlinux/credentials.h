/* Whose rights a task has. */
#pragma once

#include "kernel_types.h"

#pragma clang attribute push(__attribute__((preserve_access_index)), apply_to = record)

struct user_namespace {
    int level;
};

struct cred___rights {
    struct {
        __u32 val;
    } fsuid, euid, suid, gid, egid, sgid;
    struct {
    } cap_permitted; /* 64 bits, in a form that differs */
    struct user_namespace *user_ns;
};

#pragma clang attribute pop
