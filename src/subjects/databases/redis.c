#include "subjects/databases/redis.h"

#include <limits.h>
#include <string.h>

#include "subjects/databases/claims.h"
#include "subjects/databases/redis_commands.h"
#include "subjects/databases/redis_request.h"
#include "subjects/databases/statements.h"

/* The server counts these among its scripts, and holds them to reading itself. */
#define ALSO_READING "EVAL_RO EVALSHA_RO FCALL_RO WATCH"
#define BLOCKING                                                                                   \
    "BLPOP BRPOP BRPOPLPUSH BLMOVE BLMPOP BZPOPMIN BZPOPMAX BZMPOP XREAD XREADGROUP WAIT"

struct client {
    struct redis *redis;
    struct strlist reading; /* the commands that only read, as the server lists them */
    long queued_from;       /* the database at MULTI, if a SELECT has been queued since; or -1 */
    bool may_be_blocked;
    bool has_written; /* or may have */
};

static bool only_reads(struct client *client, const struct redis_command *command)
{
    if (!client->reading.count && redis_ask(client->redis, "ACL CAT read"))
        strlist_add_all(&client->reading, &client->redis->session.answer);
    strlist_for_each(name, &client->reading)
        if (!strcasecmp(name, command->name) || !strcasecmp(name, command->full_name))
            return true;
    return redis_is(command, ALSO_READING);
}

/* -1 for what the server will refuse itself. */
static long number_in(const char *word)
{
    uint64_t number;

    return word && parse_number(word, INT_MAX, &number) == 0 ? (long)number : -1;
}

/* Returns our words if it is refused. */
static char *judge(struct client *client, const struct redis_command *command)
{
    struct session *session = &client->redis->session;

    if (command->reach == REDIS_SERVER)
        return session_object(session, LG_DATABASE_SERVER, command->server_command);

    /* Inside a transaction the server cannot be asked. */
    bool prepares = same_string(command->name, "MULTI");

    if (command->reach == REDIS_NO_DATABASE && !prepares)
        return NULL;

    AUTO_FREE char *current = xstrdup(session->database);
    AUTO_FREE char *other =
        command->other ? xasprintf("redis:%ld", number_in(command->other)) : NULL;
    enum access access = access_to(session, current);
    bool changes = access == ACCESS_READ && !only_reads(client, command);

    client->has_written |= !prepares;
    if (!prepares && (access == ACCESS_NONE || changes))
        return session_object(session, changes ? LG_DATABASE_CHANGE : LG_DATABASE_OPEN, current);
    return access_to(session, other) == ACCESS_FULL
               ? NULL
               : session_object(session, LG_DATABASE_CHANGE, other);
}

/* The marker fails as the command would have, so a transaction around it fails too. */
static bool refuse(struct redis *redis, const struct redis_request *request, const char *words)
{
    if (!redis_request_pass(redis, request, true))
        return false;
    return redis->is_mute ? redis_fail(redis, words) : redis_catch_up(redis, words);
}

/* We send it ourselves, since all that follows depends on whether it worked. */
static bool pass_select(struct client *client, const struct redis_request *request, long number)
{
    struct redis *redis = client->redis;
    struct session *session = &redis->session;
    AUTO_FREE char *name = xasprintf("redis:%ld", number);
    AUTO_FREE char *words = access_to(session, name) == ACCESS_NONE
                                ? session_object(session, LG_DATABASE_OPEN, name)
                                : NULL;

    if (words)
        return refuse(redis, request, words);
    if (redis->is_in_transaction) {
        client->queued_from = client->queued_from < 0 ? redis->number : client->queued_from;
        redis_assume(redis, number);
        return redis_request_pass(redis, request, false);
    }

    bool has_moved = redis_request_pass(redis, request, true) && redis_select(redis, number);

    if (!session->answer.count)
        return redis_fail(redis, "liveguard: cannot follow a SELECT that gets no reply");
    text_addf(&session->wire.client.out, "%c%s\r\n", has_moved ? '+' : '-',
              session_answer(session, 0));
    return true;
}

/* For a command that has gone on. */
static bool follow(struct client *client, const struct redis_command *command,
                   const struct strlist *words)
{
    struct redis *redis = client->redis;
    bool resets = same_string(command->name, "RESET") && words->count == 1;

    redis->is_behind = true;
    client->may_be_blocked = redis_is(command, BLOCKING);
    if (same_string(command->full_name, "CLIENT|REPLY") && words->count > 2)
        redis->is_mute = strcasecmp(words->items[2], "ON") != 0;
    redis->is_mute = !resets && (redis->is_mute || same_string(command->name, "MONITOR"));
    redis->is_in_transaction |= same_string(command->name, "MULTI");
    if (!resets && !word_in(command->name, "EXEC DISCARD"))
        return true;

    long number = same_string(command->name, "EXEC") ? redis->number : client->queued_from;
    bool has_queued = client->queued_from >= 0;

    redis->is_in_transaction = false;
    client->queued_from = -1;
    /* Whether it worked is not known, and a server that lacks RESET stays where it was. */
    if (resets && !redis_select(redis, 0) &&
        starts_with(session_answer(&redis->session, 0), "NOAUTH"))
        redis_assume(redis, 0);
    return resets || !has_queued || redis_select(redis, number) ||
           redis_fail(redis, SERVER_MALFORMED);
}

static bool pass_request(struct client *client, const struct redis_request *request)
{
    struct redis *redis = client->redis;
    const struct strlist *words = &request->words;
    struct redis_command command;

    if (!words->count)
        return redis_request_pass(redis, request, false);
    /* In a transaction we cannot ask again. */
    if (!redis->is_in_transaction)
        text_free(&redis->session.interruption);
    redis_classify(words, &command);
    if (same_string(command.name, "SELECT") && words->count == 2 && number_in(words->items[1]) >= 0)
        return pass_select(client, request, number_in(words->items[1]));

    AUTO_FREE char *refusal = judge(client, &command);

    if (refusal)
        return refuse(redis, request, refusal);
    if (same_string(command.name, "QUIT"))
        claims_leave(&redis->session, client->has_written && !client->may_be_blocked);
    return redis_request_pass(redis, request, false) && follow(client, &command, words);
}

static void serve(struct session *session)
{
    struct client client = {(struct redis *)session, .queued_from = -1};

    redis_assume(client.redis, 0);
    session->wire.read_server = redis_read_server;
    for (bool goes_on = true, has_left = false; goes_on;) {
        CLEANUP(redis_request_free) struct redis_request request = {0};

        has_left = !wire_need(&session->wire, 1);
        goes_on = !has_left && redis_request_read(client.redis, &request) &&
                  pass_request(&client, &request);
        if (has_left)
            claims_leave(session, client.has_written && !client.may_be_blocked);
    }
    strlist_free(&client.reading);
}

const struct protocol redis_protocol = {
    .name = "redis",
    .maintenance = "",
    .session_size = sizeof(struct redis),
    .serve = serve,
    .inspect = redis_inspect,
    .look_inside = redis_look_inside,
    .list = redis_list,
};
