/*
 * libpq keeps quiet about a send that failed, and waits for the server to say why: for ever, since
 * the server has heard nothing. Only a read that fails ends the wait, and libpq reads at once when
 * told to try again. So its refused connection is cut off: a send gets EAGAIN, and a read EPERM.
 */
#pragma once

#include "lib/send.h"
#include "state/connection.h"

#include "epoll.h"

#define MSG_DONTWAIT 0x40
#define MSG_NOSIGNAL 0x4000

enum cut_off {
    NOT_CUT_OFF,
    CUT_OFF,
    CUT_OFF_AND_TOLD, /* to try again */
};

/* Until then, no receive needs a look. Volatile, or clang shrinks it but not its BTF. */
static volatile u32 any_cut_off;

/* After EAGAIN, a client that waits for an edge, as Go and Tokio do, would itself wait for ever. */
GLOBAL int sends_like_libpq(u64 sock, u64 message)
{
    const u32 flags = MSG_DONTWAIT | MSG_NOSIGNAL;
    u64 file = FOLLOW(sock, sock, sk_socket, file);
    u64 watcher = kernel_word(FOLLOW(file___watched, file, f_ep));

    if ((READ_AT(msghdr, message, msg_flags) & flags) != flags)
        return false;
    return !watcher ||
           !(READ_AT(epitem, watcher - OFFSET_OF(epitem, fllink), event.events) & EPOLLET);
}

/* For a server that is closed whole, on whatever port: a first packet starts with its length. */
GLOBAL int is_first_packet(u64 message)
{
    struct send_cursor cursor = {0};

    send_open(&cursor, message);
    return cursor.left <= PG_FIRST_PACKET_MAX && send_peek(&cursor) == cursor.left;
}

INLINE void cut_off(struct connection *connection, enum cut_off how)
{
    any_cut_off = true;
    connection->cut_off = how;
}

/* Refuses a send. A client that only ever tries again gets EPERM the second time. */
INLINE int cut_off_send(struct connection *connection)
{
    bool was_told = connection->cut_off == CUT_OFF_AND_TOLD;

    cut_off(connection, CUT_OFF_AND_TOLD);
    return was_told ? OUTCOME_REFUSE : OUTCOME_REFUSE | OUTCOME_AGAIN;
}

INLINE int cut_off_receive(u64 sock)
{
    struct connection *connection = connection_of(sock);

    if (!connection || !connection->cut_off)
        return 0;
    connection->cut_off = CUT_OFF;
    return -EPERM;
}
