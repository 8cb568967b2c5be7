/* Who may reach the web, and which connections the relay is to read for a host's name. */
#pragma once

#include "core/roles.h"
#include "subjects/network/connect_allow.h"

#define HTTPS_PORT 443

/* An agent, but no test that it runs. */
INLINE bool browses(u32 id, u32 roles)
{
    return !(roles & LG_ROLE_TESTS) && connect_setting(id, LG_CONNECT_BROWSES);
}

/* `uses` are those of enum lg_port_use that the port must have. */
GLOBAL int may_fetch_on(u32 id, u32 port, u32 uses)
{
    if ((port_uses(id, port) & uses) != uses)
        return false;

    u32 roles = current_roles(id);

    return roles & LG_ROLE_FETCHES || browses(id, roles);
}

/* For a server on this machine that live-service objects to. Returns a set of enum lg_concern. */
GLOBAL int local_web_concerns(u32 id, u32 port)
{
    if (browses(id, current_roles(id)))
        return LG_CONCERN_WEB | LG_CONCERN_LOOK;
    return port_uses(id, port) & LG_PORT_PROXY ? LG_CONCERN_WEB : 0;
}

/*
 * A connection that goes to the relay always succeeds, which would fool a client that polls. So
 * the address of an allowed name is enough, but on the ports where many hosts share one.
 */
INLINE bool needs_name(u32 id, u32 port, u32 standing)
{
    u32 uses = port_uses(id, port) | port_uses(id, 0);

    return uses & LG_PORT_WEB || (uses & LG_PORT_NAMED && !(standing & LG_ADDRESS_NAMED));
}
