/* How a keeper is asked, over a socket. Its reply is lines, each a kind, a text and a NUL. */
#pragma once

#include <stdint.h>

#include "base/error.h"
#include "base/strlist.h"
#include "base/text.h"
#include "layout.h"

enum keeper_request_kind {
    KEEPER_SURVEY, /* before the guard is made */
    KEEPER_BEGIN,
    KEEPER_CATCH_UP,
    KEEPER_SUM_UP, /* if the guard has gone, the keeper then ends */
};

struct keeper_request {
    uint32_t kind;
    uint32_t guard;
    char name[LG_NAME_MAX + 1];
};

enum reply_kind {
    REPLY_ERROR = 'e',
    REPLY_WARNING = 'w',
    REPLY_UNCOMMITTED = 'u',
    REPLY_DELETED = 'd',
    REPLY_EMPTIED = 'z',
    REPLY_CHANGED = 'c',
    REPLY_LEAVING = 'l',
    REPLY_END = '.',
};

void protocol_add(struct text *reply, enum reply_kind kind, const char *text);
MUST_CHECK int protocol_listen(const char *address);
/* Takes a request from our own user or from root, and returns the connection. */
MUST_CHECK int protocol_accept(int listener, struct keeper_request *request);
void protocol_reply(int connection, struct text *reply);
/* -ECONNREFUSED if the keeper is not there. It asks again if one is killed in the middle. */
MUST_CHECK int protocol_ask(const char *address, const struct keeper_request *request,
                            struct strlist *lines, struct error *error);
