/*
 * The sockets whose sends no longer need a look. A slot holds a token made of the socket's inode
 * number, and of the destination if the send names one. Losing a slot only costs time.
 */
#pragma once

#include "core/maps.h"

static u32 quiet_sockets[1 << 15];

/* What judging a send comes to. With neither, its socket is quiet from now on. */
enum outcome {
    OUTCOME_WATCH = 1 << 0, /* later sends need a look too */
    OUTCOME_REFUSE = 1 << 1,
};

struct quiet {
    u32 *slot; /* NULL for a socket of the kernel's own */
    u32 token;
};

INLINE struct quiet quiet_of(u32 inode)
{
    return (struct quiet){inode ? SLOT(quiet_sockets, inode) : NULL, inode};
}

INLINE u32 sock_inode(u64 sock)
{
    return READ_AT(sock, sock, sk_socket, file, f_inode, i_ino);
}

/* Mixes a struct sockaddr in kernel memory into the token. */
INLINE u32 token_for_name(u32 token, u64 name)
{
    u64 hash = load_word(name);

    if ((u16)hash == AF_INET6)
        hash =
            (hash * LG_PLACE_FACTOR + load_word(name + 8)) * LG_PLACE_FACTOR + load_word(name + 16);
    return token ^ (u32)(hash * LG_PLACE_FACTOR >> 32);
}

/* A Unix socket that has sent nothing yet, so that its next bytes tell its protocol. */
INLINE u32 token_when_fresh(u32 token)
{
    return ~token;
}
