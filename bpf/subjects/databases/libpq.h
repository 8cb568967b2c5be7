/*
 * libpq keeps quiet about a send that failed, and waits for the server to say why, which has heard
 * nothing. So the event names its socket, and whoever logs the event shuts that down.
 */
#pragma once

#include "lib/send.h"
#include "subjects/databases/postgres_reader.h"

#define MSG_DONTWAIT 0x40
#define MSG_NOSIGNAL 0x4000

/* On whatever port: a first packet starts with its length. */
GLOBAL int is_first_packet(u64 message)
{
    struct send_cursor cursor = {0};

    send_open(&cursor, message);
    return cursor.left >= 2 * sizeof(u32) && cursor.left <= PG_FIRST_PACKET_MAX &&
           send_peek(&cursor) == cursor.left;
}

INLINE bool sends_like_libpq(u64 message)
{
    const u32 flags = MSG_DONTWAIT | MSG_NOSIGNAL;

    return (READ_AT(msghdr, message, msg_flags) & flags) == flags;
}
