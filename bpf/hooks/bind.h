/* bind() to a TCP or UDP port. */
#pragma once

#include "hooks/connect.h"
#include "rules/live_port.h"

/* Returns the hook's result. */
INLINE int bind_judge(const struct lg_task *job, u64 sock, u64 name)
{
    bool is_udp = READ_AT(sock, sock, sk_type) == SOCK_DGRAM &&
                  READ_AT(sock, sock, sk_protocol) == IPPROTO_UDP;

    if (!(is_udp || is_tcp(sock)) || !reuse_of(sock))
        return 0;

    struct draft *draft = draft_claim(sock);
    struct act act = {.scope = job->scope, .detail = LG_PORT_BOUND};

    if (!draft)
        return -ENOBUFS;

    struct lg_endpoint *endpoint = &draft->connection.endpoint;

    endpoint->is_local = true;
    endpoint->is_datagram = is_udp;
    if (endpoint_as_named(endpoint, name) && endpoint->port)
        for_each_guard(id, job)
            live_port_judge(id, sock, &draft->connection, &act);
    SCRATCH_RELEASE(draft);
    return act.refused ? -EPERM : 0;
}

HOOK(socket_bind, struct socket *socket, struct sockaddr *name)
{
    struct lg_task job;

    if (!job_of_current(&job))
        return 0;
    return hook_result(bind_judge(&job, FOLLOW(socket, address_of(socket), sk), address_of(name)));
}
