#include "subjects/databases/postgres.h"

#include "subjects/databases/claims.h"
#include "subjects/databases/postgres_server.h"
#include "subjects/databases/statements.h"

#define PROTOCOL_MAJOR 3
#define CANCEL_REQUEST 80877102
#define SSL_REQUEST 80877103
#define GSSENC_REQUEST 80877104
#define PACKET_HEAD_BYTES 8
#define PACKET_BYTES_MAX 10004
#define MESSAGE_BYTES_MAX 0x40000000
#define NAME_BYTES_MAX 63
#define VIOLATION "08P01"

/* What the statements since the last Sync need. */
struct batch {
    bool has_begun;
    bool runs_alone; /* until it has run, which may be in a later batch */
    bool has_run;
};

/* Some clients say so even when they close before the login. */
static bool says_goodbye(const struct side *client)
{
    return side_count(client) == PG_HEAD_BYTES &&
           memcmp(side_bytes(client), "X\0\0\0\4", PG_HEAD_BYTES) == 0;
}

bool postgres_recognizes(struct wire *wire)
{
    if (says_goodbye(&wire->client))
        return true;
    if (!side_count(&wire->client) || *side_bytes(&wire->client) ||
        !wire_need(wire, PACKET_HEAD_BYTES))
        return false;

    uint32_t size = pg_number(side_bytes(&wire->client));
    uint32_t code = pg_number(side_bytes(&wire->client) + sizeof(size));

    return size >= PACKET_HEAD_BYTES && size <= PACKET_BYTES_MAX &&
           (code >> 16 == PROTOCOL_MAJOR || (code >= CANCEL_REQUEST && code <= GSSENC_REQUEST));
}

/* With no database, or an empty one, the server takes the user's name. */
static char *database_in(const char *parameters, size_t size)
{
    AUTO_STRLIST struct strlist words = {0};
    const char *user = "", *database = "";

    strlist_split(&words, parameters, size);
    for (size_t i = 0; i + 1 < words.count; i += 2) {
        user = same_string(words.items[i], "user") ? words.items[i + 1] : user;
        database = same_string(words.items[i], "database") ? words.items[i + 1] : database;
    }
    return xstrndup(*database ? database : user, NAME_BYTES_MAX);
}

/* Where nothing would be refused, a client that insists on encryption must not fail either. */
static bool gets_encryption(struct session *session)
{
    struct wire *wire = &session->wire;

    if (!session_is_lenient(session)) {
        text_add(&wire->client.out, "N");
        return !wire_pass(wire, PACKET_HEAD_BYTES, true);
    }
    wire_pass(wire, PACKET_HEAD_BYTES, false);
    while (!side_count(&wire->server))
        if (!wire_pump(wire, false))
            return true;
    if (*side_bytes(&wire->server) == 'N') {
        wire_pass_answer(wire, 1, false);
        return false;
    }
    session_remark(session, LG_DATABASE_UNJUDGED);
    wire_pipe(wire);
    return true;
}

/* Returns whether a session follows. */
static bool start(struct postgres *pg)
{
    struct session *session = &pg->session;
    struct wire *wire = &session->wire;

    while (!says_goodbye(&wire->client)) {
        uint32_t size = pg_number(side_bytes(&wire->client));
        uint32_t code = pg_number(side_bytes(&wire->client) + sizeof(size));

        if (!wire_need(wire, size))
            return false;
        if (code == CANCEL_REQUEST) {
            wire_pass(wire, size, false);
            return false;
        }
        if (code >> 16 == PROTOCOL_MAJOR) {
            session->database = database_in((char *)side_bytes(&wire->client) + PACKET_HEAD_BYTES,
                                            size - PACKET_HEAD_BYTES);
            wire->read_server = pg_read_server;
            pg->awaited = 1;
            return wire_pass(wire, size, false);
        }
        if (gets_encryption(session))
            return false;
        if (!wire_need(wire, 1)) {
            if (code == SSL_REQUEST)
                session_remark(session, LG_DATABASE_INSISTS);
            return false;
        }
        if (!postgres_recognizes(wire))
            return pg_fail(pg, VIOLATION, CLIENT_MALFORMED);
    }
    return false;
}

/*
 * The server enforces "read only", in a transaction that we put around each batch. A setting of the
 * session would stay behind on a pooler's connection, for its other clients.
 */
static bool begin_batch(struct postgres *pg, struct batch *batch)
{
    if (batch->has_begun)
        return true;
    batch->has_begun = true;
    pg->is_read_only = !batch->runs_alone && needs_read_only(&pg->session);
    if (!pg->is_read_only)
        return true;
    if (!pg_await_ready(pg))
        return false;
    pg->is_wrapped = pg->status == 'I';
    pg->was_adopted = false;
    return !pg->is_wrapped || PG_ASK(pg, NULL, "BEGIN READ ONLY") ||
           pg_fail(pg, PG_NOT_PERMITTED, "liveguard: cannot make this session read-only");
}

/* For a message that the server answers with "ready", which has just been sent. */
static bool end_batch(struct postgres *pg, struct batch *batch)
{
    bool reviews = batch->has_run && claims_are_expected(&pg->session);

    pg->awaited += !pg->is_copying;
    pg->is_unsynced = false;
    *batch = (struct batch){.runs_alone = batch->runs_alone && !batch->has_run};
    if (!pg->is_wrapped && (!reviews || pg->is_copying))
        return true;
    pg->hides_ready = true;
    if (!pg_await_ready(pg))
        return false;
    if (pg->is_wrapped && !pg->was_adopted && pg->status != 'I' && !PG_ASK(pg, NULL, "COMMIT"))
        return false;
    if (reviews && pg->status == 'I')
        claims_review(&pg->session);
    pg->hides_ready = pg->is_wrapped = false;
    pg_add_message(&pg->session.wire.client.out, 'Z', &pg->status, 1);
    return true;
}

/* The server fails on the stand-in as it would have on the statement, so the session stays in step.
 */
static bool refuse(struct postgres *pg, const char *words, size_t size, size_t name_bytes)
{
    struct wire *wire = &pg->session.wire;
    AUTO_TEXT struct text body = {0};

    pg_set_refusal(pg, words);
    text_add_bytes(&body, side_bytes(&wire->client) + PG_HEAD_BYTES, name_bytes);
    text_add_bytes(&body, PG_REFUSED "\0\0", sizeof(PG_REFUSED) + (name_bytes ? 2 : 0));
    pg_add_message(&wire->server.out, name_bytes ? 'P' : 'Q', body.data, body.length);
    return wire_pass(wire, size, true);
}

/* For Query and Parse. Asking the server reads nothing from the client, so the text stays put. */
static bool pass_statement(struct postgres *pg, struct batch *batch, int type, size_t size)
{
    struct wire *wire = &pg->session.wire;

    if (size > STATEMENT_BYTES_MAX)
        return wire_pass(wire, size, true) && pg_fail(pg, "54000", TOO_LONG);
    if (!wire_need(wire, size))
        return false;

    char *body = (char *)side_bytes(&wire->client) + PG_HEAD_BYTES;
    char *end = body + size - PG_HEAD_BYTES;
    size_t name_bytes = type == 'P' ? strnlen(body, end - body) + 1 : 0;
    char *text = body + name_bytes;

    if (text >= end || !(end = memchr(text, 0, end - text)))
        return pg_fail(pg, VIOLATION, CLIENT_MALFORMED);

    struct judgment judgment =
        statements_judge(&pg->session, (struct sql_words){{false, pg->escapes}, text, end});
    AUTO_FREE char *words = judgment.refusal;

    batch->runs_alone = judgment.runs_alone && !words;
    if (!begin_batch(pg, batch))
        return false;
    return words || pg->session.interruption.length ? refuse(pg, words, size, name_bytes)
                                                    : wire_pass(wire, size, false);
}

/* It names a function by its number, so only the server can tell what that does. */
static bool pass_call(struct postgres *pg, struct batch *batch, size_t size)
{
    struct session *session = &pg->session;
    AUTO_FREE char *words = access_to(session, session->database) == ACCESS_NONE
                                ? session_object(session, LG_DATABASE_OPEN, session->database)
                                : NULL;

    return words ? refuse(pg, words, size, 0)
                 : begin_batch(pg, batch) && wire_pass(&session->wire, size, false);
}

static bool pass_message(struct postgres *pg, struct batch *batch, int type, size_t size)
{
    bool executes = type == 'Q' || type == 'F' || type == 'E';
    bool goes_on = type == 'Q' || type == 'P' ? pass_statement(pg, batch, type, size)
                   : type == 'F'              ? pass_call(pg, batch, size)
                                 : ((type != 'B' && type != 'E') || begin_batch(pg, batch)) &&
                                       wire_pass(&pg->session.wire, size, false);

    batch->has_run |= executes;
    pg->is_simple = executes ? type != 'E' : pg->is_simple;
    pg->is_unsynced |= type == 'P' || type == 'B' || type == 'D' || type == 'C' || type == 'E';
    pg->is_copying &= type != 'c' && type != 'f';
    return goes_on && ((type != 'Q' && type != 'F' && type != 'S') || end_batch(pg, batch));
}

static void leave(struct postgres *pg)
{
    claims_leave(&pg->session, pg->session.holds && !pg->awaited && !pg->is_unsynced &&
                                   !pg->is_copying && !pg->session.wire.is_broken &&
                                   (pg->status == 'I' || PG_ASK(pg, NULL, "ROLLBACK")));
}

static void serve(struct session *session)
{
    struct postgres *pg = (struct postgres *)session;
    struct wire *wire = &session->wire;
    struct batch batch = {0};

    for (bool goes_on = start(pg); goes_on;) {
        bool has_message = wire_need(wire, PG_HEAD_BYTES);
        int type = has_message ? *side_bytes(&wire->client) : 'X';
        size_t size = has_message ? pg_number(side_bytes(&wire->client) + 1) + 1UL : 0;

        if (type == 'X') {
            leave(pg);
            pg_add_message(&wire->server.out, 'X', "", 0);
            break;
        }
        text_free(&session->interruption);
        goes_on = size < PG_HEAD_BYTES || size > MESSAGE_BYTES_MAX
                      ? pg_fail(pg, VIOLATION, CLIENT_MALFORMED)
                      : pass_message(pg, &batch, type, size);
    }
}

static void release(struct session *session)
{
    text_free(&((struct postgres *)session)->refusal);
}

const struct protocol postgres_protocol = {
    .name = "postgres",
    .maintenance = "postgres template1",
    .has_poolers = true,
    .session_size = sizeof(struct postgres),
    .serve = serve,
    .release = release,
    .inspect = pg_inspect,
    .look_inside = pg_look_inside,
    .list = pg_list,
};
