/* Reads the start of a Redis command, which is all that is judged, and passes the rest as it comes.
 */
#pragma once

#include "subjects/databases/redis_server.h"

struct redis_request {
    struct strlist words; /* the first few, up to one that is too long to keep */
    size_t size;          /* of those, as they came */
    long unread;          /* the words after them */
};

void redis_request_free(struct redis_request *request);
/* These return false once the session can go no further. */
bool redis_request_read(struct redis *redis, struct redis_request *request);
bool redis_request_pass(struct redis *redis, const struct redis_request *request, bool drops);
