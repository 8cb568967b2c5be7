#include "service/requests.h"

#include "guard/status.h"
#include "run/greeting.h"
#include "run/helper.h"
#include "run/vetting.h"
#include "service/change.h"
#include "service/members.h"
#include "sys/process.h"

/* Returns whether all went well. */
static bool reply(int channel, int result, const struct text *answer, const struct error *error)
{
    if (result < 0)
        channel_send_text(channel, result == -ESTALE ? MESSAGE_STALE : MESSAGE_FAILED, error->text);
    else
        channel_send(channel, MESSAGE_ANSWER, answer->data, answer->length);
    return result >= 0;
}

static int fetch(const char *name, struct ucred member, struct text *record, struct error *error)
{
    int r = spec_check_name(name, error);

    return r < 0
               ? r
               : root_amender.fetch(&(struct amendment){name, .member = member.uid}, record, error);
}

static int store(const struct text *body, struct ucred member, struct error *error)
{
    CLEANUP(change_free) struct member_change change = {0};
    int r = change_decode(body, member.uid, &change, error);

    change.amendment.asker = member.pid;
    return r < 0 ? r : root_amender.store(&change.amendment, &change.record, &change.spec, error);
}

static int take_request(int channel, struct ucred member, struct text *answer, struct error *error)
{
    AUTO_TEXT struct text body = {0};
    int type = vetting_receive(channel, &body, error);

    switch (type) {
    case MESSAGE_RUN:
        helper_main(channel, &member);
    case MESSAGE_STATUS:
        return status_gather(member.uid, answer, error);
    case MESSAGE_FETCH:
        return fetch(body.data, member, answer, error);
    case MESSAGE_STORE:
        return store(&body, member, error);
    default:
        return type < 0 ? type : error_set(error, EPROTO, "the service takes no such request");
    }
}

void requests_serve(int channel, struct ucred peer)
{
    struct text answer = {0};
    struct error error;

    channel = process_shed_descriptors(channel, false);

    int r = members_include(peer.uid) ? greeting_take(channel, peer, &error)
                                      : error_set(&error, EACCES,
                                                  "You are not in the group " MEMBERS_GROUP
                                                  "; `sudo liveguard-bpf setup` adds you.");

    if (reply(channel, r, &answer, &error))
        reply(channel, take_request(channel, peer, &answer, &error), &answer, &error);
    _exit(EXIT_SUCCESS);
}
