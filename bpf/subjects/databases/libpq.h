/* Tells a client that would wait for ever after a refused send. */
#pragma once

#include "lib/send.h"
#include "subjects/databases/postgres_reader.h"

#include "epoll.h"

#define MSG_DONTWAIT 0x40
#define MSG_NOSIGNAL 0x4000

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
