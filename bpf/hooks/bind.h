/* bind() to a TCP or UDP port. */
#pragma once

#include "subjects/network/network.h"

HOOK(socket_bind, struct socket *socket, struct sockaddr *name)
{
    struct lg_task job;

    if (!job_of_current(&job))
        return 0;
    return hook_result(bind_judge(&job, FOLLOW(socket, address_of(socket), sk), address_of(name)));
}
