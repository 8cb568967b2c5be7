/* An exec as its caller made it. */
#pragma once

#include "state/job.h"
#include "state/scope.h"

struct exec_call {
    u64 bprm;
    u64 argv; /* the caller's arrays, which the kernel has just read */
    u64 envp;
    u64 filename;
    u64 name; /* of the file itself; 0 if the file is mounted, and so goes by another */
    u32 argc;
    u16 compat;      /* they hold 32-bit pointers */
    u16 interpreter; /* the hook is running again, for a script's interpreter */
};

INLINE void exec_call_read(struct exec_call *call, struct linux_binprm *bprm)
{
    struct syscall syscall;

    syscall_read(&syscall);

    bool x32 = syscall.number == NR_EXECVE_X32 || syscall.number == NR_EXECVEAT_X32;
    bool at = syscall.compat ? syscall.number == NR_EXECVEAT_32
                             : syscall.number == NR_EXECVEAT || syscall.number == NR_EXECVEAT_X32;

    struct file *file = bprm->file;
    struct dentry *dentry = file->f_path.dentry;

    call->bprm = address_of(bprm);
    call->filename = (u64)bprm->filename;
    call->name = file->f_path.mnt->mnt_root == dentry ? 0 : (u64)dentry->d_name.name;
    call->argc = bprm->argc;
    call->argv = at ? syscall.arguments[2] : syscall.arguments[1];
    call->envp = at ? syscall.arguments[3] : syscall.arguments[2];
    call->compat = syscall.compat || x32;
    call->interpreter = bprm->filename != bprm->interp;
}

GLOBAL int rule_waived(u32 guard, u32 rule)
{
    u64 task = bpf_get_current_task();
    struct lg_task *entry = bpf_map_lookup_elem(&tasks, &task);

    return entry && scope_waives(entry->scope, guard, rule);
}
