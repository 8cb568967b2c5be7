/*
 * The connections on which a send may break a rule. They are ruled on at connect(), where the
 * listener can be found, and judged at a send, so that probes and polling pass. A connection to the
 * job's own server, or to an allowed one, has no entry.
 */
#pragma once

#include "core/protected.h"
#include "core/quiet.h"
#include "core/verdict.h"
#include "lib/socket_name.h"
#include "subjects/databases/databases.h"
#include "subjects/network/abi.h"

struct connection {
    u64 inode; /* the key is the socket's address, which a later socket may get */
    u64 net;
    u64 holder;      /* of the listener */
    u64 passed_in;   /* 1 + the scope in which it was last audited or waived */
    u64 fingerprint; /* with `copy`: who judged it last, so that a later copy does not again */
    u8 copy;
    u8 has_listener;
    u8 has_sent;
    u8 is_no_database;
    u8 is_detoured;
    u32 guards[LG_NESTING_MAX];
    u8 concerns[LG_NESTING_MAX]; /* of each of those */
    struct lg_endpoint endpoint;
    struct pg_reader session;
};

MAP(connections, BPF_MAP_TYPE_HASH, u64, struct connection, LG_CONNECTIONS_MAX, BPF_F_NO_PREALLOC);

/* A connection in the making. */
struct draft {
    struct connection connection;
    struct path_walk walk;
    char asked[LG_SOCKET_PATH_BYTES];
};

/* Claims a scratch buffer, which draft_release() gives back. NULL if there is none. */
INLINE struct draft *draft_claim(u64 sock)
{
    struct draft *draft = SCRATCH_CLAIM(struct draft);

    if (draft) {
        __builtin_memset(&draft->connection, 0, sizeof(draft->connection));
        draft->connection.inode = sock_inode(sock);
        draft->connection.net = FOLLOW(sock_common, sock, skc_net.net);
    }
    return draft;
}

INLINE struct connection *connection_of(u64 sock)
{
    struct connection *connection = bpf_map_lookup_elem(&connections, &sock);

    return connection && connection->inode == sock_inode(sock) ? connection : NULL;
}

GLOBAL int is_detoured(u64 sock)
{
    const struct connection *connection = connection_of(sock);

    return connection && connection->is_detoured;
}

/* A hook for closing a socket would cost the whole machine, so entries go when room is short. */
static long connection_sweep_step(void *map __attribute__((unused)), u64 *key,
                                  struct connection *connection,
                                  void *context __attribute__((unused)))
{
    u64 sock = *key;

    if (connection->inode != sock_inode(sock))
        bpf_map_delete_elem(&connections, &sock);
    return LOOP_GO_ON;
}

INLINE bool connection_enter(const struct connection *connection, u64 sock)
{
    if (!bpf_map_update_elem(&connections, &sock, connection, BPF_ANY))
        return true;
    bpf_for_each_map_elem(&connections, connection_sweep_step, NULL, 0);
    return !bpf_map_update_elem(&connections, &sock, connection, BPF_ANY);
}

/* Global, or the verifier would go through it for each guard of its caller's loop. */
GLOBAL int connection_verdict(u32 guard, u32 rule, const struct connection *connection,
                              struct act *act)
{
    if (!connection || !act)
        return true;

    u64 holder = connection->holder;

    act->kind = LG_KIND_ENDPOINT;
    act->source = address_of(&connection->endpoint);
    act->task =
        READ_AT(task_struct, holder, tgid) == (int)connection->endpoint.listener.pid ? holder : 0;
    act->part = 0;
    return verdict(guard, rule, act, LG_KIND_ENDPOINT);
}

INLINE u32 rule_of_concerns(u32 concerns)
{
    if (concerns & LG_CONCERN_REMOTE)
        return LG_RULE_REMOTE;
    if (concerns & LG_CONCERN_LIVE_SERVICE)
        return LG_RULE_LIVE_SERVICE;
    return concerns & LG_CONCERN_WEB ? LG_RULE_REMOTE : LG_RULE_DATABASE;
}

/* What cannot be watched is not made. Returns the hook's result. */
INLINE int connection_overflow(const struct connection *connection, u32 scope)
{
    struct act act = {.scope = scope, .detail = LG_CONNECTIONS_FULL};

#pragma nounroll
    for (u64 i = 0; i < LG_NESTING_MAX; i++)
        if (connection->concerns[i])
            connection_verdict(connection->guards[i], rule_of_concerns(connection->concerns[i]),
                               connection, &act);
    return act.refused ? -ENOBUFS : 0;
}

/* Enters the draft if it concerns any guard, and releases it. Returns the hook's result. */
INLINE int draft_finish(struct draft *draft, u64 sock, u32 concerns, u32 scope)
{
    struct connection *connection = &draft->connection;
    int r = 0;

    if (!concerns)
        bpf_map_delete_elem(&connections, &sock);
    else if (!connection_enter(connection, sock))
        r = connection_overflow(connection, scope);
    SCRATCH_RELEASE(draft);
    return r;
}

/* Where `database` is switched off, the servers that it would tell apart are open. */
GLOBAL int reads_databases(u32 id)
{
    return guard_has_rule(id, LG_RULE_DATABASE) || mark_get(id, LG_MARK_ANY_DATABASE, 0);
}

/* NULL unless the guard has a network rule. A protected process, as a CI runner is, has none. */
INLINE struct lg_guard *network_guard(u32 id)
{
    const u32 rules = 1U << LG_RULE_LIVE_SERVICE | 1U << LG_RULE_REMOTE | 1U << LG_RULE_DATABASE;
    struct lg_guard *guard = guard_get(id);

    return guard && guard->rules_on & rules && !pid_protected(bpf_get_current_task(), id) ? guard
                                                                                          : NULL;
}

GLOBAL int job_watches_network(const struct lg_task *job)
{
    if (job && !(job->flags & LG_TASK_CONTAINED))
        for_each_guard(id, job)
            if (network_guard(id))
                return true;
    return false;
}
