/* Hands a relay's request, which arrives as signal 0, to the subject that it is for. */
#pragma once

#include "subjects/containers/containers.h"
#include "subjects/network/network.h"
#include "subjects/relay/relay.h"

/* Returns 0 for any other signal. */
GLOBAL int relay_control(u64 siginfo)
{
    struct lg_relay_request request;
    int found = signal_request_read(siginfo, LG_RELAY_MAGIC, &request, sizeof(request));

    if (found <= 0)
        return found;
    return -(relay_serve(&request) ?: container_serve_relay(&request) ?: detour_serve_relay(&request));
}
