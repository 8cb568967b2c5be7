/* Messages between `run` and its privileged helper, over a stream socket. */
#pragma once

#include <stddef.h>

#include "base/text.h"

enum message {
    /* To the helper: both tables, then one of the two requests. */
    MESSAGE_COMMAND_TABLE,
    MESSAGE_ENV_TABLE,
    MESSAGE_ATTACH, /* the spec's record */
    MESSAGE_RESUME, /* what MESSAGE_READY said, and how many events were "relayed" */
    /* From it. */
    MESSAGE_READY,
    MESSAGE_FAILED, /* why */
    MESSAGE_EVENT,
    MESSAGE_NOTICE,
    MESSAGE_DONE, /* the counters, or "null" if the guard had gone */
};

int channel_send(int channel, enum message type, const void *bytes, size_t count);
int channel_send_text(int channel, enum message type, const char *text);
/* Waits for a whole message and returns its type; -EPIPE once the other side has gone. */
int channel_receive(int channel, struct text *body);

/* An abstract socket under a name that the kernel picks. */
int channel_listen(char **name);
/* Takes a waiting connection from root. -EAGAIN if there is none. */
int channel_accept_root(int listener);
int channel_connect(const char *name);
