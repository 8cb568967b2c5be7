/* Judges a send on a connection that has an entry. */
#pragma once

#include "subjects/network/connect.h"
#include "subjects/network/detour.h"

/* One send on a connection that has an entry. Each guard reads it from the same place. */
struct send {
    u64 message;
    struct database_session session;
    struct send_cursor cursor;
    struct database_finding finding;
    u8 was_read; /* as PostgreSQL */
    u8 is_no_database;
    u8 breaks;
    u8 is_shared; /* with a job that the sender is not in */
};

/* The rule that the send breaks, or -1. */
INLINE int send_rule(u32 id, u32 concerns, const struct connection *connection, struct send *send)
{
    const struct lg_endpoint *endpoint = &connection->endpoint;
    int endpoint_rule = concerns & (LG_CONCERN_LIVE_SERVICE | LG_CONCERN_REMOTE)
                            ? (int)rule_of_concerns(concerns)
                            : -1;

    send->finding.objection = 0;
    send->finding.name[0] = '\0';
    if (!(concerns & LG_CONCERN_DATABASE) || connection->is_no_database)
        return endpoint_rule;
    /* Over TCP only a relay reads, and this connection could not be led to one. */
    if (!*endpoint->path) {
        send->finding.objection = endpoint_rule < 0 ? LG_DATABASE_UNREADABLE : 0;
        return (int)rule_of_concerns(concerns);
    }
    send->session.reader = connection->session;
    send_open(&send->cursor, send->message);
    if (!connection->has_sent && goes_to_postgres(endpoint) && is_goodbye(&send->cursor)) {
        send->was_read = true;
        return -1;
    }

    int kind = database_read_send(id, &send->session, &send->cursor, &send->finding);

    if (kind == DATABASE_FOREIGN || (kind == DATABASE_UNDECIDED && !goes_to_postgres(endpoint))) {
        send->is_no_database = true;
        return endpoint_rule;
    }
    send->was_read = true;
    return send->finding.objection && guard_has_rule(id, LG_RULE_DATABASE) ? LG_RULE_DATABASE : -1;
}

GLOBAL int send_judge(u32 id, u32 concerns, const struct connection *connection, struct send *send,
                      struct act *act)
{
    if (!connection || !send || !act || !guard_get(id))
        return 0;

    int rule = send_rule(id, concerns, connection, send);
    bool is_news = rule == LG_RULE_DATABASE && send->finding.objection != LG_DATABASE_UNREADABLE;

    if (rule < 0)
        return 0;
    send->breaks = true;
    /* What is audited or waived is reported once for a connection, not for each send. */
    if (is_news || connection->passed_in != act->scope + 1ULL ||
        !(guard_audits(id) || scope_waives(act->scope, id, rule))) {
        act->limit = address_of(send->finding.name);
        act->detail = send->finding.objection;
        connection_verdict(id, rule, connection, act);
    }
    return 0;
}

/*
 * A server may begin to listen between the hook for connect() and the connection itself, so look
 * again. Returns false if nobody is there to receive the send.
 */
INLINE bool connection_stands(struct connection *connection, u64 sock, bool opens)
{
    u8 state = READ_AT(sock_common, sock, skc_state);

    if (state == TCP_CLOSE && !opens)
        return false;
    if (connection->has_listener || connection->has_sent || connection->is_detoured)
        return true;
#pragma nounroll
    for (u64 i = 0; i < LG_NESTING_MAX; i++)
        if (connection->concerns[i])
            connection->concerns[i] = tcp_concerns(connection->guards[i], connection);
    return connection->has_listener || !connection->endpoint.is_local ||
           (state != TCP_SYN_SENT && state != TCP_CLOSE);
}

/* Moves the connection past a send that goes through. */
INLINE void connection_advance(struct connection *connection, const struct send *send)
{
    if (send->was_read)
        connection->session = send->session.reader;
    connection->is_no_database |= send->is_no_database;
    connection->has_sent = true;
    connection->fingerprint = syscall_fingerprint();
    connection->copy = copy_number;
}

/* For the event, should this send be refused. */
GLOBAL int note_waiting(struct connection *connection, u64 message)
{
    if (!connection)
        return 0;

    u64 pid = FOLLOW(task_struct, bpf_get_current_task(), group_leader, thread_pid);
    bool waits =
        sends_like_libpq(message) && (connection->session.recognized || is_first_packet(message));

    connection->endpoint.waiting_inode = waits ? connection->inode : 0;
    connection->endpoint.waiting_pid =
        READ_AT(upid, pid_number_at(pid, READ_AT(pid, pid, level)), nr);
    return 0;
}

/* Returns a set of enum outcome. */
INLINE int connection_judge(const struct lg_task *job, struct connection *connection, u64 message)
{
    if (connection->copy < copy_number && connection->fingerprint == syscall_fingerprint())
        return OUTCOME_WATCH;
    note_waiting(connection, message);

    struct send *send = SCRATCH_CLAIM(struct send);
    struct act act = {.scope = scope_in_force(job->scope)};

    if (!send)
        return OUTCOME_REFUSE;
    send->message = message;
    send->was_read = send->is_no_database = send->breaks = send->is_shared = false;
#pragma nounroll
    for (u64 i = 0; i < LG_NESTING_MAX; i++)
        if (connection->concerns[i] && job_includes(job, connection->guards[i]))
            send_judge(connection->guards[i], connection->concerns[i], connection, send, &act);
        else
            send->is_shared |= connection->concerns[i];

    /* A waiver ends with its scope. */
    bool goes_on =
        send->was_read || send->is_shared || connection->is_detoured || (send->breaks && act.scope);

    if (!act.refused)
        connection_advance(connection, send);
    if (!act.refused && send->breaks)
        connection->passed_in = act.scope + 1ULL;

    int outcome = act.refused ? OUTCOME_REFUSE : goes_on ? OUTCOME_WATCH : 0;

    SCRATCH_RELEASE(send);
    return outcome;
}

/* `message` is 0 for pages. Returns a set of enum outcome. */
INLINE int stream_judge(const struct lg_task *job, u64 sock, u64 message, bool opens)
{
    struct connection *connection = connection_of(sock);

    if (!connection)
        return 0;
    if ((message && !READ_AT(msghdr, message, msg_iter.count)) ||
        !connection_stands(connection, sock, opens))
        return OUTCOME_WATCH;
    return connection_judge(job, connection, message);
}
