/* What the caller asked for, where a file hook is not told: in a system call, or of an io_uring. */
#pragma once

#include "lib/base.h"

/* The request that the current thread serves as an io_uring's worker, or 0. */
INLINE u64 ring_request(void)
{
    u64 task = bpf_get_current_task();

    if (!bpf_core_type_exists(struct io_worker) ||
        !(READ_AT(task_struct, task, flags) & PF_IO_WORKER))
        return 0;

    u64 work = FOLLOW(io_worker, FOLLOW(task_struct, task, worker_private), cur_work);

    return work ? work - OFFSET_OF(io_kiocb, work) : 0;
}

GLOBAL int call_exchanges(void)
{
    u64 request = ring_request();

    if (request)
        return READ_AT(io_kiocb, request, opcode) == IORING_OP_RENAMEAT &&
               READ_AT(io_rename, request, flags) & RENAME_EXCHANGE;

    struct syscall call = syscall_current();

    return SYSCALL_IS(call, RENAMEAT2) && syscall_argument(call, 4) & RENAME_EXCHANGE;
}

/* 0 if the call is no open. */
INLINE u32 call_open_flags(void)
{
    u64 request = ring_request();

    if (request) {
        u8 operation = READ_AT(io_kiocb, request, opcode);

        return operation == IORING_OP_OPENAT || operation == IORING_OP_OPENAT2
                   ? READ_AT(io_open, request, how.flags)
                   : 0;
    }

    struct syscall call = syscall_current();

    if (SYSCALL_IS(call, OPENAT))
        return syscall_argument(call, 2);
    return SYSCALL_IS(call, OPEN) ? syscall_argument(call, 1) : 0;
}

/* Overlayfs repeats on its upper layer, with its mounter's credentials, what has been judged. */
GLOBAL int is_kernels_own_doing(void)
{
    u64 task = bpf_get_current_task(), cred = FOLLOW(task_struct, task, cred);
    u64 request = ring_request();

    return cred != FOLLOW(task_struct, task, real_cred) &&
           !(request && cred == FOLLOW(io_kiocb, request, creds));
}

/* The flags that mkstemp() and its like in other languages use, and hardly anything else. */
GLOBAL int opens_temporary_file(void)
{
    const u32 temporary = O_RDWR | O_CREAT | O_EXCL;

    return (call_open_flags() & (temporary | O_ACCMODE)) == temporary;
}

/* The current process's file of this number, or 0. */
INLINE u64 file_of_descriptor(u32 number)
{
    u64 table = FOLLOW(task_struct, bpf_get_current_task(), files, fdt);

    return number < READ_AT(fdtable, table, max_fds)
               ? kernel_word(FOLLOW(fdtable, table, fd) + number * sizeof(u64))
               : 0;
}
