/* The live-service rule: on this machine, a job sends only to its own servers. */
#pragma once

#include "lib/tcp_listener.h"
#include "subjects/network/connect_allow.h"
#include "subjects/network/connection.h"
#include "subjects/network/holder.h"

/*
 * Whether the listener was made in the job's cgroup, or else a process of the job has it: one that
 * sudo's session has moved away, or one that was moved in. Notes the holder of another's.
 */
INLINE bool is_own_listener(u32 id, const struct lg_guard *guard, u64 listener, u64 *holder)
{
    if (cgroup_within(sock_cgroup(listener), guard->cgroup))
        return true;
    *holder = socket_holder(listener);
    return task_in_guard(*holder, id);
}

/* For a listener on this machine that is not the job's. Returns a set of enum lg_concern. */
GLOBAL int live_service_concerns(u32 id, struct connection *connection, u64 holder)
{
    struct lg_guard *guard = guard_get(id);

    if (!guard || !connection || program_allowed(id, holder))
        return 0;
    connection->holder = holder;
    connection->endpoint.is_local = true;
    process_describe(holder, &connection->endpoint.listener);

    const struct lg_endpoint *endpoint = &connection->endpoint;
    bool is_database =
        reads_databases(id) && (*endpoint->path || is_database_server(id, endpoint->port, holder));

    return rule_on(guard, LG_RULE_LIVE_SERVICE) * LG_CONCERN_LIVE_SERVICE |
           is_database * LG_CONCERN_DATABASE;
}

INLINE int unix_concerns(u32 id, struct draft *draft, u64 listener)
{
    struct lg_guard *guard = network_guard(id);
    u64 holder = 0;

    if (!guard || socket_allowed(id, address_of(draft->connection.endpoint.path)) ||
        socket_allowed(id, address_of(draft->asked)) ||
        is_own_listener(id, guard, listener, &holder))
        return 0;
    return live_service_concerns(id, &draft->connection, holder);
}

/* For a draft that has the name that was asked for. Returns the concerns of all guards. */
INLINE u32 unix_draft(const struct lg_task *job, struct draft *draft, u64 listener)
{
    u32 concerns = 0;

    draft->connection.has_listener = true;
    socket_name(&draft->connection.endpoint, listener, &draft->walk);
    for_each_guard(id, job) {
        draft->connection.guards[at_] = id;
        concerns |= draft->connection.concerns[at_] = unix_concerns(id, draft, listener);
    }
    return concerns;
}
