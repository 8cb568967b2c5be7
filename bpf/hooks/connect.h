/* connect(): refuses a deputy, and notes which rules a send on the connection would concern. */
#pragma once

#include "subjects/containers/containers.h"
#include "subjects/network/network.h"
#include "subjects/services/services.h"

HOOK(socket_connect, struct socket *socket, struct sockaddr *name)
{
    struct lg_task job;

    if (!job_of_current(&job))
        return 0;

    u64 sock = FOLLOW(socket, address_of(socket), sk);
    struct quiet quiet = quiet_of(sock_inode(sock));
    bool is_unix = sock_family(sock) == AF_UNIX;

    /* Those have a hook of their own, which knows the listener. */
    if (!quiet.slot || (is_unix && READ_AT(sock, sock, sk_type) == SOCK_STREAM))
        return 0;
    if (job.flags & LG_TASK_PROOF)
        return -LG_PROOF_ERRNO;
    *quiet.slot = 0;
    return is_tcp(sock) ? hook_result(tcp_connect_rule(&job, sock, address_of(name))) : 0;
}

HOOK(unix_stream_connect, struct sock *sock, struct sock *other)
{
    struct sock *client = sock, *listener = other;
    struct lg_task job;

    if (!job_of_current(&job))
        return 0;
    if (job.flags & LG_TASK_PROOF)
        return -LG_PROOF_ERRNO;

    if (is_detoured(address_of(client)))
        return 0;

    struct act act = {.scope = job.scope, .kind = LG_KIND_CONNECT};
    bool is_own = true;

    agent_forget(address_of(client));
    for_each_guard(id, &job) {
        bus_forget(id, address_of(client));
        if (!listener_is_own(id, address_of(listener))) {
            is_own = false;
            if (!container_judge(id, address_of(listener), &act))
                deputy_judge(id, address_of(listener), &act);
        }
    }
    if (act.refused)
        return -EPERM;

    struct quiet quiet = quiet_of(sock_inode(address_of(client)));

    if (quiet.slot)
        *quiet.slot = is_own ? quiet.token : token_when_fresh(quiet.token);
    return is_own ? 0
                  : hook_result(unix_connect_rule(&job, address_of(client), address_of(listener)));
}
