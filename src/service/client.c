#include "service/client.h"

#include <string.h>

#include "run/channel.h"
#include "run/greeting.h"
#include "service/change.h"

static int ask(enum message request, const void *bytes, size_t count, struct text *answer,
               struct error *error)
{
    AUTO_CLOSE int channel = greeting_send(error);

    if (channel < 0)
        return error_prefix(error, EPERM, "this needs root.\n  Run it again with sudo. ");
    channel_send(channel, request, bytes, count);

    int type = channel_receive(channel, answer);

    if (type == MESSAGE_ANSWER)
        return 0;
    return error_set(error, type == MESSAGE_STALE ? ESTALE : EIO, "%s",
                     type < 0 ? "the service gave no answer" : answer->data);
}

int client_status(struct text *status, struct error *error)
{
    return ask(MESSAGE_STATUS, "", 0, status, error);
}

static int fetch(const struct amendment *amendment, struct text *record, struct error *error)
{
    return ask(MESSAGE_FETCH, amendment->guard, strlen(amendment->guard), record, error);
}

static int store(const struct amendment *amendment, const struct text *record,
                 const struct spec *spec, struct error *error)
{
    AUTO_TEXT struct text bytes = {0};
    AUTO_TEXT struct text answer = {0};

    change_encode(amendment, record, spec, &bytes);
    return ask(MESSAGE_STORE, bytes.data, bytes.length, &answer, error);
}

const struct amender client_amender = {fetch, store};
