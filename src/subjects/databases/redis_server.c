#include "subjects/databases/redis_server.h"

#include <arpa/inet.h>
#include <string.h>
#include <sys/param.h>

#include "base/clock.h"
#include "spec/hashes.h"
#include "subjects/databases/peers.h"

#define LINE_BYTES_MAX 65536
#define DIGITS_MAX 18
#define LINE_END_BYTES 2
#define VALUES_MAX ((size_t)1 << 40)
/* One of the job's own connections may be on its way in or out. */
#define SECOND_LOOK_US 100000
/* The server counts in whole seconds, and the relay connects before a session begins. */
#define AGE_SLACK_SECONDS 2

ssize_t redis_line(const struct side *side, size_t offset)
{
    size_t count = side_count(side) - offset;
    const unsigned char *start = side_bytes(side) + offset;
    const unsigned char *end = count ? memchr(start, '\n', MIN(count, LINE_BYTES_MAX)) : NULL;

    return end ? end + 1 - start : count < LINE_BYTES_MAX ? 0 : -1;
}

bool redis_number(const unsigned char *line, size_t size, long *number)
{
    char *end;

    if (size < 2 + LINE_END_BYTES || size > DIGITS_MAX + LINE_END_BYTES)
        return false;
    if (line[1] != '-' && (line[1] < '0' || line[1] > '9'))
        return false;
    *number = strtol((const char *)line + 1, &end, 10);
    return *end == '\r' && end + LINE_END_BYTES == (const char *)line + size;
}

bool redis_fail(struct redis *redis, const char *words)
{
    struct wire *wire = &redis->session.wire;

    if (!wire->passing)
        text_addf(&wire->client.out, "-ERR %s\r\n", words);
    wire_break(wire);
    return false;
}

static char *marker_of(const struct redis *redis)
{
    return xasprintf(REDIS_MARKER "%u", redis->session.detour.pass.guard);
}

static bool take_marker(struct redis *redis, const unsigned char *line, size_t size)
{
    const struct text *interruption = &redis->session.interruption;
    AUTO_FREE char *marker = marker_of(redis);

    if (!memmem(line, size, marker, strlen(marker)))
        return false;
    if (redis->words && interruption->length)
        text_add_bytes(&redis->session.wire.client.out, interruption->data, interruption->length);
    else if (redis->words)
        text_addf(&redis->session.wire.client.out, "-ERR %s\r\n", redis->words);
    redis->seeks_marker = false;
    return true;
}

/* Clients know these, and wait. */
static bool is_unready(const char *line)
{
    return starts_with(line, "-LOADING ") || starts_with(line, "-BUSY ") ||
           starts_with(line, "-MASTERDOWN ");
}

bool redis_read_server(struct wire *wire)
{
    struct redis *redis = (struct redis *)wire;
    const unsigned char *line = side_bytes(&wire->server);
    ssize_t size = redis_line(&wire->server, 0);
    bool is_bulk = *line == '$' || *line == '=' || *line == '!';
    bool is_list = *line && strchr("*~>%|", *line);
    long count = 0;

    if (!size)
        return false;
    if (size < 1 + LINE_END_BYTES || redis->open > VALUES_MAX ||
        ((is_bulk || is_list) && !redis_number(line, size, &count)))
        return redis_fail(redis, SERVER_MALFORMED);

    bool is_first = !redis->open, is_push = is_first ? *line == '>' : redis->is_push;
    bool is_ours = redis->is_asking && !is_push;
    size_t bulk = is_bulk && count >= 0 ? count + LINE_END_BYTES : 0;

    if (is_ours && bulk <= ANSWER_BYTES_MAX && side_count(&wire->server) < size + bulk)
        return false;
    if (is_ours && !is_list)
        session_add_answer(&redis->session, bulk ? line + size : line + 1,
                           (bulk ?: (size_t)size - 1) - LINE_END_BYTES);
    redis->session.has_failed |= is_ours && (*line == '-' || *line == '!');
    if (is_ours && is_unready((const char *)line))
        session_interrupt(&redis->session, line, size);
    redis->is_push = is_push;
    redis->open -= !is_first;
    /* A map has two values for each count, and an attribute stands before one more. */
    if (is_list && count >= 0)
        redis->open += (size_t)count * (*line == '%' || *line == '|' ? 2 : 1) + (*line == '|');
    redis->is_asking &= !is_ours || redis->open;
    wire_pass_answer(wire, size + bulk,
                     is_ours || (is_first && *line == '-' && redis->seeks_marker &&
                                 take_marker(redis, line, size)));
    return true;
}

static void add_command(struct text *out, const char *command)
{
    size_t count = 1;

    for (const char *at = command; *at; at++)
        count += *at == ' ';
    text_addf(out, "*%zu\r\n", count);
    for (size_t length; count--; command += length + 1) {
        length = strcspn(command, " ");
        text_addf(out, "$%zu\r\n%.*s\r\n", length, (int)length, command);
    }
}

bool redis_catch_up(struct redis *redis, const char *words)
{
    struct wire *wire = &redis->session.wire;
    AUTO_FREE char *marker = marker_of(redis);

    if (!redis->is_behind && !words)
        return true;
    add_command(&wire->server.out, marker);
    redis->words = words;
    redis->is_behind = false;
    for (redis->seeks_marker = true; redis->seeks_marker;)
        if (!wire_pump(wire, false)) {
            redis->words = NULL;
            return false;
        }
    return true;
}

bool redis_ask(struct redis *redis, const char *command)
{
    struct wire *wire = &redis->session.wire;

    session_begin_answer(&redis->session);
    if (redis->is_mute || redis->is_in_transaction || !redis_catch_up(redis, NULL))
        return false;
    add_command(&wire->server.out, command);
    for (redis->is_asking = true; redis->is_asking;)
        if (!wire_pump(wire, false))
            return false;
    return !redis->session.has_failed;
}

void redis_assume(struct redis *redis, long number)
{
    redis->number = number;
    replace_string(&redis->session.database, xasprintf("redis:%ld", number));
}

bool redis_select(struct redis *redis, long number)
{
    AUTO_FREE char *command = xasprintf("SELECT %ld", number);

    if (!redis_ask(redis, command))
        return false;
    redis_assume(redis, number);
    return true;
}

/* The session must not stay where it only looked. */
static bool look_into(struct redis *redis, const char *database,
                      bool (*look)(struct redis *redis, void *result), void *result)
{
    long home = redis->number, number = strtol(database + strlen("redis:"), NULL, 10);

    if (number == home)
        return look(redis, result);
    if (!redis_select(redis, number))
        return false;

    bool has_looked = look(redis, result);

    return (redis_select(redis, home) || redis_fail(redis, SERVER_MALFORMED)) && has_looked;
}

/*
 * Any of the job's sessions may be on its way into this database. So a client is someone else if it
 * is older than they are, or if there are more clients than they.
 */
static bool has_other_clients(struct redis *redis)
{
    AUTO_FREE char *field = xasprintf(" db=%ld ", redis->number);
    size_t count = 0;

    if (!redis_ask(redis, "CLIENT LIST TYPE normal"))
        return false;

    struct peers peers = peers_of(&redis->session);
    int64_t oldest = (clock_ms() - peers.first_began) / 1000 + AGE_SLACK_SECONDS;

    /* In each line, the age comes before the database. */
    for (const char *at = session_answer(&redis->session, 0); (at = strstr(at, " age=")); at++) {
        if (!memmem(at, strcspn(at, "\n"), field, strlen(field)))
            continue;
        if (strtoll(at + strlen(" age="), NULL, 10) > oldest)
            return true;
        count++;
    }
    return count > peers.count;
}

static bool look_at_size(struct redis *redis, void *is_empty)
{
    if (!redis_ask(redis, "DBSIZE"))
        return false;
    *(bool *)is_empty = same_string(session_answer(&redis->session, 0), "0");
    return true;
}

static bool look_at_use(struct redis *redis, void *result)
{
    struct inside *inside = result;

    if (!look_at_size(redis, &inside->is_empty))
        return false;
    inside->is_used =
        has_other_clients(redis) && usleep(SECOND_LOOK_US) == 0 && has_other_clients(redis);
    return true;
}

/* Its run id would not outlast a restart, so it is known by where it listens. */
static __u64 server_of(const struct lg_endpoint *endpoint)
{
    const __u32 *words = endpoint->address.words;
    bool is_localhost = words[3] == htonl(words[2] ? INADDR_LOOPBACK : 1) && !words[0];

    return lg_name_step(hash_whole_name(endpoint->path) + endpoint->port,
                        is_localhost ? 0
                                     : hash_name((const char *)words, sizeof(endpoint->address)));
}

bool redis_inspect(struct session *session, const char *database, struct finding *finding)
{
    *finding = (struct finding){server_of(&session->detour.endpoint), .is_visible = true};
    finding->exists = look_into((struct redis *)session, database, look_at_size, &(bool){false});

    /* Then the server will refuse the client's own command too. */
    return finding->exists || starts_with(session_answer(session, 0), "NOAUTH") ||
           strstr(session_answer(session, 0), "out of range");
}

bool redis_look_inside(struct session *session, const char *database, struct inside *inside)
{
    return look_into((struct redis *)session, database, look_at_use, inside);
}

static bool look_at_keys(struct redis *redis, void *result)
{
    const struct strlist *answer = &redis->session.answer;
    AUTO_FREE char *cursor = xstrdup("0");
    size_t bytes = 0;

    do {
        AUTO_FREE char *command = xasprintf("SCAN %.20s COUNT 1000", cursor);

        if (!redis_ask(redis, command) || !answer->count ||
            (bytes += redis->session.answer_bytes) > ANSWER_BYTES_MAX)
            return false;
        replace_string(&cursor, xstrdup(answer->items[0]));
        for (size_t i = 1; i < answer->count; i++)
            strlist_add(result, answer->items[i]);
    } while (!same_string(cursor, "0"));
    return true;
}

bool redis_list(struct session *session, const char *database)
{
    struct strlist keys = {0};
    bool is_whole = look_into((struct redis *)session, database, look_at_keys, &keys);

    strlist_free(&session->answer);
    session->answer = keys;
    return is_whole;
}
