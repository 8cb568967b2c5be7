/* Messages between a verb and its privileged helper, or the service, over a stream socket. */
#pragma once

#include <stddef.h>
#include <sys/socket.h>

#include "base/error.h"
#include "base/text.h"

enum message {
    /* To the helper. */
    MESSAGE_ATTACH,  /* the whole spec */
    MESSAGE_RELAYED, /* how many events its predecessor sent; comes before the next */
    MESSAGE_RESUME,  /* what MESSAGE_READY said */
    /* To the service. */
    MESSAGE_GREETING,
    MESSAGE_STATUS,
    MESSAGE_FETCH, /* a guard's name */
    MESSAGE_STORE, /* see service/change.h */
    MESSAGE_RUN,   /* a helper is to take over */
    /* From that. */
    MESSAGE_ANSWER,
    MESSAGE_STALE,
    /* From the helper. */
    MESSAGE_HELLO,  /* its PID */
    MESSAGE_READY,  /* the spec as it is pinned */
    MESSAGE_FAILED, /* why */
    MESSAGE_EVENT,
    MESSAGE_NOTICE,
    MESSAGE_LOST, /* a notice that the guard is no longer whole */
    MESSAGE_DONE, /* a struct helper_result */
};

/* Either side outlives the other, and learns of its end only by receiving. */
void channel_send(int channel, enum message type, const void *bytes, size_t count);
void channel_send_text(int channel, enum message type, const char *text);
/* Waits for a whole message and returns its type; -EPIPE once the other side has gone. */
MUST_CHECK int channel_receive(int channel, struct text *body);
/* -EMSGSIZE for a longer one. */
MUST_CHECK int channel_receive_at_most(int channel, size_t limit, struct text *body);

/* An abstract socket under a name that the kernel picks. */
MUST_CHECK int channel_listen(char **name);
/* Takes a waiting connection from root. -EAGAIN if there is none. */
MUST_CHECK int channel_accept_root(int listener);
MUST_CHECK int channel_connect(const char *name);
/* Who listened, connected or made the pair. With no answer, a PID of 0 and nobody's uid. */
struct ucred channel_peer(int channel);
