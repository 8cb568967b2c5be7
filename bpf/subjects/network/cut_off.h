/*
 * libpq keeps quiet about a send that failed, and waits for the server to say why: for ever, since
 * the server has heard nothing. Only a read that fails ends the wait, and libpq reads at once when
 * told to try again. So its refused connection is cut off: a send gets EAGAIN, and a read EPERM.
 */
#pragma once

#include "subjects/network/connection.h"

enum cut_off {
    NOT_CUT_OFF,
    CUT_OFF,
    CUT_OFF_AND_TOLD, /* to try again */
};

/* Until then, no receive needs a look. Volatile, or clang shrinks it but not its BTF. */
static volatile u32 any_cut_off;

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
