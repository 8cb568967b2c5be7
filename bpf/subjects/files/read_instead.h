/*
 * Some programs, SQLite above all, ask to read and write a file, and when that fails open it to
 * read. Reading is no denial, so the second open takes back the denial of the first.
 */
#pragma once

#include "core/job.h"
#include "core/tentative.h"
#include "lib/file_call.h"
#include "subjects/files/place.h"

#define MADE_READ_INSTEAD (MADE_OF_FILES + 2)

/* Whether the current process has settled for reading the file. */
INLINE bool reads_instead(u32 guard, u64 place)
{
    return made_get(guard, MADE_READ_INSTEAD, place + (bpf_get_current_pid_tgid() >> 32));
}

/* Returns the enum act_weight of a refusal. */
GLOBAL int weigh_refusal(u32 guard, u32 op, u64 place)
{
    u32 flags = call_open_flags();
    bool may_only_read = (op == LG_OP_WRITE || op == LG_OP_CREATE) && flags & (O_RDWR | O_CREAT) &&
                         !(flags & (O_WRONLY | O_TRUNC | O_APPEND | O_EXCL));

    /* As root, SQLite also gives each of its files the owner that it has. */
    if ((may_only_read || op == LG_OP_ATTRIBUTES) && reads_instead(guard, place))
        return ACT_QUIET;
    return may_only_read ? ACT_TENTATIVE : ACT_FIRM;
}

/* For the first open to read after a tentative denial. */
GLOBAL int settle_for_reading(u64 dentry)
{
    const struct lg_task *job = task_entry(bpf_get_current_task());
    bool is_first = true;

    if (!job)
        return 0;
    for_each_guard(id, job)
        if (tentative_retract(id, dentry, is_first)) {
            made_set(id, MADE_READ_INSTEAD,
                     heritage_of(id, dentry).hash + (bpf_get_current_pid_tgid() >> 32), true);
            is_first = false;
        }
    return 0;
}
