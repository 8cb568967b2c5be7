/* Whether the server behind a Unix socket is the job's own. */
#pragma once

#include "core/act.h"
#include "core/job.h"
#include "lib/pid.h"

/* A connected socket keeps the `struct pid` of whoever called listen(), even after its exit. */
INLINE u64 server_pid(u64 sock)
{
    return FOLLOW(sock, sock, sk_peer_pid);
}

INLINE u64 server_key(u64 pid)
{
    return pid * LG_PLACE_FACTOR + READ_AT(pid, pid, numbers[0].nr);
}

/* At connect(). The answer is kept, since the connected socket does not show the cgroup. */
GLOBAL int listener_is_own(u32 id, u64 listener)
{
    struct lg_guard *guard = guard_get(id);
    u64 pid = server_pid(listener);

    if (!guard || !(task_in_guard(pid_task(pid), id) ||
                    cgroup_within(FOLLOW(sock, listener, sk_cgrp_data.cgroup), guard->cgroup)))
        return false;
    if (!made_get(id, MADE_LISTENER, server_key(pid)))
        made_set(id, MADE_LISTENER, server_key(pid), true);
    return true;
}

INLINE bool server_is_own(u32 guard, u64 sock)
{
    u64 pid = server_pid(sock);

    return task_in_guard(pid_task(pid), guard) || made_get(guard, MADE_LISTENER, server_key(pid));
}

INLINE bool is_abstract(u64 listener)
{
    return !FOLLOW(unix_sock, listener, path.dentry);
}

/* `sock` names the server's process, and `bound` has its address. */
INLINE void act_on_server(struct act *act, u64 sock, u64 bound)
{
    act->task = pid_task(server_pid(sock));
    act->source = FOLLOW(unix_sock, bound, addr);
    act->detail = is_abstract(bound);
    act->part = 0;
}
