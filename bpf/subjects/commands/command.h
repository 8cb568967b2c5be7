/* Runs a guard's command rules over an exec: the kernel's side of match/state.h. */
#pragma once

#include "core/process_scope.h"
#include "lib/exec_call.h"

#include "subjects/commands/match/layout.h"

/* How many mounts may lie on top of each other at one component of a path. */
#define STACKED_MOUNTS_MAX 8

struct lg_source {
    lg_table table;
    u32 argc : 31;
    u32 compat : 1;
    u64 argv;
    u64 bprm;
    u64 name;
    u64 dentry; /* where lg_source_component() stands; 0 if it has only given out `name` */
    u64 mount;
};

INLINE bool lg_source_read(const struct lg_source *source __attribute__((unused)), u64 address,
                           u64 *block)
{
    if (!is_kernel_address(address))
        return bpf_probe_read_user(block, LG_BLOCK_BYTES, (void *)address) == 0;
    if (!has_rdonly_cast)
        return bpf_probe_read_kernel(block, LG_BLOCK_BYTES, (void *)address) == 0;
#pragma unroll
    for (u64 at = 0; at < LG_BLOCK_BYTES; at += sizeof(*block))
        *block++ = load_word(address + at);
    return true;
}

INLINE u64 lg_source_argument(const struct lg_source *source, u32 index)
{
    u64 address = user_pointer(source->argv, index, source->compat);

    return is_kernel_address(address) ? 0 : address;
}

INLINE u64 lg_source_filename(const struct lg_source *source)
{
    return load_word(source->bprm + OFFSET_OF(linux_binprm, filename));
}

/* Where argv[0] is the very string that names the file, the kernel's copy is cheaper to read. */
INLINE u64 lg_source_called(const struct lg_source *source)
{
    u64 called = lg_source_argument(source, 0);
    struct syscall call = syscall_current();

    if (syscall_is_execveat(call) || called != syscall_argument(call, 0))
        return called;
    return called ? lg_source_filename(source) : 0;
}

INLINE u64 lg_source_header(const struct lg_source *source)
{
    return source->bprm + OFFSET_OF(linux_binprm, buf);
}

/* Steps from the root of a mount to where it is mounted. Returns false at the top of all. */
INLINE bool leave_mount_roots(struct lg_source *source)
{
    for (int i = 0; i < STACKED_MOUNTS_MAX; i++) {
        u64 mount = source->mount;

        if (source->dentry != FOLLOW(mount, mount, mnt.mnt_root))
            return true;
        source->dentry = FOLLOW(mount, mount, mnt_mountpoint);
        source->mount = FOLLOW(mount, mount, mnt_parent);
        if (source->mount == mount)
            return false;
    }
    return false;
}

GLOBAL u64 lg_source_component(struct lg_source *source, u32 first)
{
    if (!source)
        return 0;
    if (first && source->name) {
        source->dentry = 0;
        return source->name;
    }
    if (first || !source->dentry) {
        u64 path = FOLLOW(linux_binprm, source->bprm, file) + OFFSET_OF(file, f_path);

        source->dentry = FOLLOW(path, path, dentry);
        source->mount = FOLLOW(path, path, mnt) - OFFSET_OF(mount, mnt);
    }
    if (!first)
        source->dentry = dentry_parent(source->dentry);
    return source->dentry && leave_mount_roots(source) ? dentry_name(source->dentry) : 0;
}

GLOBAL int lg_source_waived(const struct lg_source *source, u32 rule)
{
    u64 task = bpf_get_current_task();
    struct lg_task *entry = bpf_map_lookup_elem(&tasks, &task);

    return source && entry && scope_waives(scope_in_force(entry->scope), source->table, rule);
}

#include "subjects/commands/match/command.h"

GLOBAL int runs_stub(u64 name, u64 bprm)
{
    return lg_names_stub(load_word(name)) &&
           READ_AT(linux_binprm, bprm, file, f_inode, i_nlink) == 1;
}

#define FOUND_NOTHING 0xffff

/* The number of the rule that matches, or -1. */
INLINE int rule_found(u32 found)
{
    return (short)found;
}

/* Global, so that the verifier follows no values through its caller's loop. */
GLOBAL u32 with_roles_found(u32 roles, u32 found, u32 index)
{
    return roles | found >> 16 << index * LG_ROLE_BITS;
}

/* Returns what it has found, for the two above. `spared` is a rule to leave out, or 0. */
GLOBAL u32 command_match(const struct exec_call *call, u32 guard, u32 spared)
{
    /* A script's interpreter was judged together with the script. */
    if (!call || call->interpreter)
        return FOUND_NOTHING;

    bool is_stub = runs_stub(call->name, call->bprm);
    struct lg_match match = {
        .source.table = guard,
        .source.compat = call->compat != 0,
        .source.argv = call->argv,
        .source.bprm = call->bprm,
        .source.argc = call->argc,
        .source.name = call->name,
        .is_stub = is_stub,
        .spared = spared,
    };
    u16 rule = lg_match_command(&match);

    return match.roles << 16 | rule;
}
