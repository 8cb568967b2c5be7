#include "subjects/databases/redis_commands.h"

#include <ctype.h>
#include <string.h>

#include "base/text.h"
#include "subjects/databases/redis_server.h"

#define WITHOUT_DATABASE                                                                           \
    "PING AUTH HELLO CLIENT ECHO QUIT RESET INFO COMMAND TIME LASTSAVE ROLE LOLWUT MULTI EXEC "    \
    "DISCARD UNWATCH SUBSCRIBE PSUBSCRIBE SSUBSCRIBE UNSUBSCRIBE PUNSUBSCRIBE SUNSUBSCRIBE "       \
    "PUBSUB READONLY READWRITE ASKING SCRIPT FUNCTION CONFIG ACL MODULE CLUSTER LATENCY SLOWLOG "  \
    "SENTINEL MONITOR WAIT WAITAOF"
#define BEYOND                                                                                     \
    "FLUSHALL SWAPDB SHUTDOWN REPLICAOF SLAVEOF FAILOVER DEBUG MIGRATE SYNC PSYNC CONFIG|SET "     \
    "CONFIG|REWRITE CLIENT|KILL CLIENT|PAUSE ACL|SETUSER ACL|DELUSER ACL|LOAD ACL|SAVE "           \
    "MODULE|LOAD MODULE|LOADEX MODULE|UNLOAD FUNCTION|FLUSH FUNCTION|RESTORE CLUSTER|RESET "       \
    "CLUSTER|FORGET CLUSTER|MEET CLUSTER|FAILOVER CLUSTER|REPLICATE CLUSTER|SETSLOT "              \
    "CLUSTER|DELSLOTS CLUSTER|DELSLOTSRANGE CLUSTER|FLUSHSLOTS"
#define WITH_SCRIPT "EVAL SCRIPT|LOAD FUNCTION|LOAD"
/* A script may leave its database by these. The server refuses it the other commands above. */
#define BEYOND_IN_SCRIPT "SELECT MOVE FLUSHALL SWAPDB MIGRATE"

static size_t add_capitals(char *name, size_t room, const char *word, size_t length)
{
    size_t count = 0;

    for (; count + 1 < room && count < length && word[count]; count++)
        name[count] = (char)(word[count] == ' ' ? '_' : toupper((unsigned char)word[count]));
    name[count] = '\0';
    return count;
}

bool redis_is(const struct redis_command *command, const char *list)
{
    return word_in(command->name, list) || word_in(command->full_name, list);
}

/* Finds redis.call('NAME' and redis.pcall("NAME". A name that a script computes is not seen. */
static void read_script(const char *script, struct redis_command *command)
{
    for (const char *at = script; (at = strstr(at, "call"));) {
        char name[sizeof(command->name)];

        at += strlen("call");
        at += strspn(at, " \t\r\n(");
        if (*at != '"' && *at != '\'')
            continue;
        add_capitals(name, sizeof(name), at + 1, strcspn(at + 1, "\"'"));
        if (word_in(name, BEYOND_IN_SCRIPT)) {
            command->reach = REDIS_SERVER;
            snprintf(command->server_command, sizeof(command->server_command), "%s in a script",
                     name);
        }
    }
}

void redis_classify(const struct strlist *words, struct redis_command *command)
{
    size_t length = add_capitals(command->name, sizeof(command->name), words->items[0], SIZE_MAX);

    memcpy(command->full_name, command->name, length);
    command->full_name[length++] = '|';
    add_capitals(command->full_name + length, sizeof(command->name) - 1,
                 words->count > 1 ? words->items[1] : "", SIZE_MAX);
    command->other =
        words->count > 2 && same_string(command->name, "MOVE") ? words->items[2] : NULL;
    for (size_t i = 3; i + 1 < words->count && same_string(command->name, "COPY"); i++)
        if (strcasecmp(words->items[i], "DB") == 0)
            command->other = words->items[i + 1];
    command->reach =
        word_in(command->name, WITHOUT_DATABASE) || starts_with(words->items[0], REDIS_MARKER)
            ? REDIS_NO_DATABASE
            : REDIS_CURRENT_DATABASE;
    if (redis_is(command, BEYOND)) {
        command->reach = REDIS_SERVER;
        snprintf(command->server_command, sizeof(command->server_command), "%s",
                 word_in(command->name, BEYOND) ? command->name : command->full_name);
        *strchrnul(command->server_command, '|') =
            strchr(command->server_command, '|') ? ' ' : '\0';
    }
    for (size_t i = 1; i < words->count && i < 4 && redis_is(command, WITH_SCRIPT); i++)
        if (i == 1 || !same_string(command->name, "EVAL"))
            read_script(words->items[i], command);
}
