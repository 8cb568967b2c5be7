/*
 * Sends, by whatever call. Most leave at once, since their socket is known to be quiet. What loops
 * over a job's guards is inline, since the readers of protocols need the frames.
 */
#pragma once

#include "subjects/network/network.h"
#include "subjects/services/services.h"

INLINE int send_outcome(const struct lg_task *job, u64 sock, u64 message, bool is_first)
{
    if (detour_takes_send(sock, job->scope))
        return OUTCOME_WATCH;

    u16 family = sock_family(sock);
    bool is_unix = family == AF_UNIX && READ_AT(sock, sock, sk_type) == SOCK_STREAM;
    int outcome = 0;

    if (!is_unix && family != AF_INET && family != AF_INET6)
        return 0;
    if (!is_unix && !is_tcp(sock))
        return datagram_judge(job, sock, FOLLOW(msghdr, message, msg_name));
    /* TCP Fast Open connects within the send. */
    if (!is_unix && READ_AT(msghdr, message, msg_flags) & MSG_FASTOPEN) {
        if (tcp_connect_rule(job, sock, FOLLOW(msghdr, message, msg_name)) < 0)
            return OUTCOME_REFUSE;
        outcome = OUTCOME_WATCH;
    }
    outcome |= stream_judge(job, sock, message, outcome);
    /* The peer of a socketpair or of a server has no address. */
    if (!is_unix || !FOLLOW(unix_sock, FOLLOW(unix_sock, sock, peer), addr))
        return outcome;
    if (!(outcome & OUTCOME_REFUSE))
        outcome |= agent_judge(job, sock, message);
    if (!(outcome & OUTCOME_REFUSE))
        outcome |= bus_judge_all(job, sock, message, is_first);
    return outcome;
}

HOOK(socket_sendmsg, struct socket *socket, struct msghdr *message)
{
    struct lg_task job;

    if (!may_be_in_job(bpf_get_current_task()))
        return 0;

    struct quiet quiet = quiet_of(UNTRUSTED(socket, socket)->file->f_inode->i_ino);
    u64 name = address_of(message->msg_name);

    if (name)
        quiet.token = token_for_name(quiet.token, name);
    if (!quiet.slot || *quiet.slot == quiet.token || !job_of_current(&job))
        return 0;
    if (job.flags & LG_TASK_PROOF)
        return -LG_PROOF_ERRNO;

    int outcome = send_outcome(&job, FOLLOW(socket, address_of(socket), sk), address_of(message),
                               *quiet.slot == token_when_fresh(quiet.token));

    if (outcome & OUTCOME_REFUSE)
        return -EPERM;
    *quiet.slot = outcome ? 0 : quiet.token;
    return 0;
}

/* Until Linux 6.5, sendfile() and splice() hand pages to a socket past the hook above. */
PROGRAM("lsm/file_permission/sendpage", lg_sendpage, struct file *file, int mask)
{
    struct lg_task job;

    if (!(mask & MAY_WRITE) || (file->f_inode->i_mode & S_IFMT) != S_IFSOCK ||
        !syscall_moves_pages(syscall_current()) || !job_of_current(&job))
        return 0;

    u64 sock = FOLLOW(socket, FOLLOW(file, address_of(file), private_data), sk);

    return stream_judge(&job, sock, 0, false) & OUTCOME_REFUSE ? -EPERM : 0;
}
