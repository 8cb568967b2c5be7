/* An exec as its caller made it. */
#pragma once

#include "lib/memory.h"

struct exec_call {
    u64 bprm;
    u64 argv; /* the caller's arrays, which the kernel has just read */
    u64 envp;
    u64 name; /* of the file itself; 0 if the file is mounted, and so goes by another */
    u32 argc;
    u16 compat;      /* they hold 32-bit pointers */
    u16 interpreter; /* the hook is running again, for a script's interpreter */
};

INLINE void exec_call_read(struct exec_call *call, struct linux_binprm *bprm)
{
    struct syscall syscall = syscall_current();
    bool at = syscall_is_execveat(syscall);
    struct file *file = bprm->file;
    struct dentry *dentry = file->f_path.dentry;

    call->bprm = address_of(bprm);
    call->name = file->f_path.mnt->mnt_root == dentry ? 0 : (u64)dentry->d_name.name;
    call->argc = bprm->argc;
    call->argv = at ? syscall_argument(syscall, 2) : syscall_argument(syscall, 1);
    call->envp = at ? syscall_argument(syscall, 3) : syscall_argument(syscall, 2);
    call->compat = syscall_is_compat(syscall);
    call->interpreter = bprm->filename != bprm->interp;
}
