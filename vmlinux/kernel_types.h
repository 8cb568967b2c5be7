/* The kernel's types, cut down to the fields that we read. CO-RE finds them at load time. */
#pragma once

#include <stdbool.h>

#include "kernel_abi.h"

#pragma clang attribute push(__attribute__((preserve_access_index)), apply_to = record)

struct list_head {
    struct list_head *next, *prev;
};

struct hlist_node {
    struct hlist_node *next;
};

struct hlist_head {
    struct hlist_node *first;
};

struct __kernel_timespec {
    __s64 tv_sec;
};

#include "files.h"
#include "io_uring.h"
#include "network.h"

/* Tasks */

struct task_struct {
    unsigned int __state;
    unsigned int flags;
    int exit_state;
    int pid;
    int tgid;
    char comm[16];
    __u64 start_boottime;
    unsigned long nvcsw;
    unsigned long nivcsw;
    struct task_struct *real_parent;
    struct task_struct *group_leader;
    struct pid *thread_pid;
    struct hlist_node pid_links[4];
    struct list_head thread_node;
    struct signal_struct *signal;
    struct mm_struct *mm;
    struct fs_struct *fs;
    struct css_set *cgroups;
    struct list_head tasks;
    const struct cred *cred, *real_cred;
    struct nameidata *nameidata;
    void *worker_private;
    struct files_struct *files;
    struct nsproxy *nsproxy;
};

struct signal_struct {
    int nr_threads;
    struct list_head thread_head;
    struct pid *pids[4];
};

struct mm_struct {
    unsigned long start_stack;
    unsigned long arg_start;
    unsigned long arg_end;
    unsigned long env_start;
    unsigned long env_end;
    struct file *exe_file;
};

struct upid {
    int nr;
    struct pid_namespace *ns;
};

struct pid {
    unsigned int level;
    struct hlist_head tasks[4];
    struct upid numbers[1];
};

struct pid_namespace {
    struct task_struct *child_reaper;
    unsigned int level;
};

struct linux_binprm {
    struct file *file;
    int argc;
    int envc;
    const char *filename;
    const char *interp;
    char buf[256];
};

struct bpf_iter_meta {
    struct seq_file *seq;
};

struct bpf_iter__task {
    struct bpf_iter_meta *meta;
    struct task_struct *task;
};

/* Cgroups */

struct kernfs_node {
    const char *name;
    void *priv;
    __u64 id;
};

struct cgroup_subsys_state {
    struct cgroup_subsys_state *parent;
    unsigned int flags;
};

struct cgroup {
    struct cgroup_subsys_state self;
    struct kernfs_node *kn;
    int nr_descendants;
};

struct css_set {
    struct cgroup *dfl_cgrp;
    int nr_tasks;
};

#pragma clang attribute pop
