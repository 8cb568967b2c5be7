/* What a client asks for, as far as the web's rules go. */
#pragma once

#include "formats/http.h"

struct wish {
    char *host;         /* in lower case; NULL for none, and for an address that was connected to */
    uint16_t port;      /* if it asks a proxy, or else 0 */
    const char *method; /* NULL unless it is plain HTTP */
};

void wish_free(struct wish *wish);
struct wish wish_of_name(const char *name);
/* For a reader that has the head. */
/* SSH sends no name. This is the one in the arguments of that process, if it is ssh. */
struct wish wish_of_ssh(pid_t client);
struct wish wish_of_request(const struct http_reader *reader);
bool wish_only_looks(const struct wish *wish);
