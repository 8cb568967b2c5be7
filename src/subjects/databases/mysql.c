#include "subjects/databases/mysql.h"

#include <string.h>

#include "subjects/databases/claims.h"
#include "subjects/databases/mysql_login.h"
#include "subjects/databases/statements.h"

/* How each of the two ways to log in asks for the server's key. */
#define SHA256_WANTS_KEY 1
#define CACHING_SHA2_WANTS_KEY 2

/* A command, without the heads of its packets. */
struct request {
    struct text body;
    int sequence; /* of its answer */
    bool is_too_long;
};

static void request_free(struct request *request)
{
    text_free(&request->body);
}

static bool read_request(struct wire *wire, struct request *request)
{
    for (size_t size = MY_FULL_PACKET; size == MY_FULL_PACKET;) {
        if (!wire_need(wire, MY_HEAD_BYTES))
            return false;
        size = my_number(side_bytes(&wire->client), 3);
        request->sequence = side_bytes(&wire->client)[3] + 1;
        if (!wire_need(wire, MY_HEAD_BYTES + size))
            return false;
        request->is_too_long |= request->body.length + size > STATEMENT_BYTES_MAX;
        if (!request->is_too_long)
            text_add_bytes(&request->body, side_bytes(&wire->client) + MY_HEAD_BYTES, size);
        wire_pass(wire, MY_HEAD_BYTES + size, true);
    }
    return true;
}

static void send_request(struct mysql *my, const struct text *body)
{
    size_t at = 0, size;

    text_add_bytes(&my->awaited, body->data, 1);
    do {
        size = body->length - at < MY_FULL_PACKET ? body->length - at : MY_FULL_PACKET;
        my_add_packet(&my->session.wire.server.out, (int)(at / MY_FULL_PACKET), body->data + at,
                      size);
        at += size;
    } while (size == MY_FULL_PACKET);
}

/* A login, a USE or a batch may fail half way, so the server says where the session is. */
static bool learn_database(struct mysql *my)
{
    struct session *session = &my->session;

    if (my->knows_database)
        return true;
    if (!my_ask(my, "SELECT CAST(DATABASE() AS BINARY) LIMIT 1"))
        return false;

    const char *name = session_answer(session, 0);

    replace_string(&session->database, *name ? xstrdup(name) : NULL);
    return my->knows_database = true;
}

static bool set_read_only(struct mysql *my, bool is_read_only)
{
    if (my->is_read_only != is_read_only &&
        !my_ask(my, is_read_only ? "SET SESSION TRANSACTION READ ONLY"
                                 : "SET SESSION TRANSACTION READ WRITE"))
        return false;
    my->is_read_only = is_read_only;
    return true;
}

/* Returns our words if it is refused. */
static char *judge(struct mysql *my, struct text *body, bool *moves)
{
    struct session *session = &my->session;
    struct sql_words words = {{true, my->escapes}, body->data + 1, body->data + body->length};

    switch (*body->data) {
    case MY_INIT_DB:
        *moves = true;
        return access_to(session, words.at) == ACCESS_NONE
                   ? session_object(session, LG_DATABASE_OPEN, words.at)
                   : NULL;
    case MY_QUERY:
    case MY_PREPARE:
        if (!learn_database(my))
            return xstrdup("liveguard: the server does not say which database this session is in");

        struct judgment judgment = statements_judge(session, words);

        *moves = judgment.may_move;
        if (judgment.refusal || set_read_only(my, !judgment.runs_alone && needs_read_only(session)))
            return judgment.refusal;
        return xstrdup("liveguard: cannot make this session read-only");
    case MY_SHUTDOWN:
        return session_object(session, LG_DATABASE_SERVER, "SHUTDOWN");
    default:
        return session_object(session, LG_DATABASE_SERVER, "for replication or plugins");
    }
}

static bool pass_judged(struct mysql *my)
{
    CLEANUP(request_free) struct request request = {0};
    struct text *interruption = &my->session.interruption;
    bool moves = false;

    if (!read_request(&my->session.wire, &request))
        return false;

    AUTO_FREE char *words =
        request.is_too_long ? xstrdup(TOO_LONG) : judge(my, &request.body, &moves);

    if ((words || interruption->length) && !my_await_answers(my))
        return false;
    if (interruption->length) {
        my_add_packet(&my->session.wire.client.out, request.sequence, interruption->data,
                      interruption->length);
        return true;
    }
    if (words) {
        my_add_error(my, request.sequence, words);
        return true;
    }
    my->knows_database &= !moves;
    send_request(my, &request.body);
    return true;
}

static bool pass_packet(struct mysql *my, size_t size)
{
    struct wire *wire = &my->session.wire;

    if (my->has_switched && size == 1 && wire_need(wire, MY_HEAD_BYTES + 1) &&
        side_bytes(&wire->client)[MY_HEAD_BYTES] == SHA256_WANTS_KEY)
        side_bytes(&wire->client)[MY_HEAD_BYTES] = CACHING_SHA2_WANTS_KEY;
    my->has_switched = false;
    my->wants_file &= size > 0;
    return wire_pass(wire, MY_HEAD_BYTES + size, false);
}

static bool is_judged(int command)
{
    static const char judged[] = {MY_INIT_DB,     MY_QUERY,    MY_PREPARE,          MY_DROP_DB,
                                  MY_BINLOG_DUMP, MY_SHUTDOWN, MY_BINLOG_DUMP_GTID, MY_CLONE};

    return memchr(judged, command, sizeof(judged));
}

static bool pass_command(struct mysql *my, int command, size_t size)
{
    text_free(&my->session.interruption);
    if (!is_judged(command) && command != MY_CLOSE && command != MY_SEND_LONG_DATA)
        text_add_bytes(&my->awaited, &(char){(char)command}, 1);
    if (!(is_judged(command) ? pass_judged(my) : pass_packet(my, size)))
        return false;
    my->knows_database &= command != MY_CHANGE_USER;
    my->is_read_only &= command != MY_CHANGE_USER && command != MY_RESET_CONNECTION;
    if ((command == MY_QUERY || command == MY_EXECUTE) && claims_are_expected(&my->session) &&
        my_await_answers(my))
        claims_review(&my->session);
    return true;
}

static void serve(struct session *session)
{
    struct mysql *my = (struct mysql *)session;
    struct wire *wire = &session->wire;
    bool goes_on = my_log_in(my), has_left = false;

    while (goes_on && !(has_left = !wire_need(wire, MY_HEAD_BYTES))) {
        size_t size = my_number(side_bytes(&wire->client), 3);

        if (side_bytes(&wire->client)[3] || my->wants_file)
            goes_on = pass_packet(my, size);
        else if (!size || !wire_need(wire, MY_HEAD_BYTES + 1))
            goes_on = my_fail(my, 1, CLIENT_MALFORMED);
        else if ((has_left = side_bytes(&wire->client)[MY_HEAD_BYTES] == MY_QUIT))
            break;
        else
            goes_on = pass_command(my, side_bytes(&wire->client)[MY_HEAD_BYTES], size);
    }
    claims_leave(session,
                 has_left && session->holds && !my->awaited.length && my_ask(my, "ROLLBACK"));
    if (has_left)
        my_add_packet(&wire->server.out, 0, &(char){MY_QUIT}, 1);
}

static void release(struct session *session)
{
    text_free(&((struct mysql *)session)->awaited);
}

const struct protocol mysql_protocol = {
    .name = "mysql",
    .maintenance = "mysql information_schema performance_schema sys",
    .has_poolers = true,
    .session_size = sizeof(struct mysql),
    .serve = serve,
    .release = release,
    .inspect = my_inspect,
    .look_inside = my_look_inside,
    .list = my_list,
};
