/* What it takes to follow a move between cgroups: who owns their files, and which are open. */
#pragma once

#include "kernel_types.h"

enum {
    BPF_EXIST = 2,
    SIGKILL = 9,
    TASK_NEW = 0x800,
    CGRP_FREEZE = 1 << 2, /* by itself or by a cgroup above it */
};

#pragma clang attribute push(__attribute__((preserve_access_index)), apply_to = record)

struct kernfs_iattrs {
    struct {
        __u32 val;
    } ia_uid;
};

struct kernfs_node___file {
    struct kernfs_elem_attr {
        void *open; /* NULL unless someone has it open */
    } attr;
    struct kernfs_iattrs *iattr; /* NULL while it is root's */
};

struct cgroup___files {
    unsigned long flags;
    struct cgroup_file {
        struct kernfs_node___file *kn;
    } procs_file;
    void *root; /* of its hierarchy */
};

#pragma clang attribute pop
