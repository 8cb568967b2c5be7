/* What a Redis command reaches, from its name: "Commands" in the manuals of Redis and Valkey. */
#pragma once

#include "base/strlist.h"

enum redis_reach {
    REDIS_NO_DATABASE,
    REDIS_CURRENT_DATABASE,
    REDIS_SERVER,
};

struct redis_command {
    char name[32];      /* in capitals */
    char full_name[64]; /* with the next word, as CONFIG|SET */
    enum redis_reach reach;
    char server_command[64]; /* what reaches the server, in words for an event */
    const char *other;       /* the number of another database that it changes, or NULL */
};

/* For at least one word. */
void redis_classify(const struct strlist *words, struct redis_command *command);
/* Whether the list has either of its names. */
bool redis_is(const struct redis_command *command, const char *list);
