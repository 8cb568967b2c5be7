#include "subjects/databases/postgres_server.h"

#include "base/clock.h"
#include "spec/hashes.h"
#include "subjects/databases/peers.h"

/* A longer message is passed on unread. */
#define READ_BYTES_MAX (1 << 20)
#define MESSAGE_BYTES_MAX 0x7fffffff
/* A client may count on its unnamed statement, so ours have a name. */
#define OUR_NAME "liveguard"
#define IN_READ_ONLY_TRANSACTION "25006"
#define IN_TRANSACTION_ALREADY "25001"
#define IN_FAILED_TRANSACTION "25P02"
#define CANCELLED "57014"
/* The client's limit is for its own statements. */
#define TAKE_OUR_TIME "SELECT FROM set_config('statement_timeout', '0', true)"

#define OWN_RELATIONS                                                                              \
    "FROM pg_class c JOIN pg_namespace n ON n.oid = c.relnamespace "                               \
    "WHERE c.relkind IN ('r', 'p', 'm', 'f', 'v', 'S') AND n.nspname !~ '^pg_' "                   \
    "AND n.nspname <> 'information_schema' AND NOT EXISTS (SELECT FROM pg_depend d "               \
    "WHERE d.classid = 'pg_class'::regclass AND d.objid = c.oid AND d.deptype = 'e')"

void pg_add_message(struct text *out, char type, const void *body, size_t size)
{
    text_add_bytes(out, &type, 1);
    text_add_bytes(out, &(uint32_t){htonl(size + sizeof(uint32_t))}, sizeof(uint32_t));
    text_add_bytes(out, body, size);
}

static void add_string(struct text *body, const char *start, const char *rest)
{
    text_addf(body, "%s%s", start, rest);
    text_add_bytes(body, "", 1);
}

static void add_error(struct text *body, const char *severity, const char *code, const char *words)
{
    add_string(body, "S", severity);
    add_string(body, "V", severity);
    add_string(body, "C", code);
    add_string(body, "M", words);
    text_add_bytes(body, "", 1);
}

bool pg_fail(struct postgres *pg, const char *code, const char *words)
{
    AUTO_TEXT struct text body = {0};

    add_error(&body, "FATAL", code, words);
    if (!pg->session.wire.passing)
        pg_add_message(&pg->session.wire.client.out, 'E', body.data, body.length);
    wire_break(&pg->session.wire);
    return false;
}

void pg_set_refusal(struct postgres *pg, const char *words)
{
    const struct text *interruption = &pg->session.interruption;

    text_free(&pg->refusal);
    if (interruption->length)
        text_add_bytes(&pg->refusal, interruption->data, interruption->length);
    else if (words)
        add_error(&pg->refusal, "ERROR", PG_NOT_PERMITTED, words);
}

static bool has_code(const unsigned char *body, size_t size, const char *code)
{
    AUTO_TEXT struct text field = {0};

    text_add_bytes(&field, "", 1);
    add_string(&field, "C", code);
    return memmem(body, size, field.data, field.length);
}

static bool has_text(const unsigned char *body, size_t size, const char *text, size_t length)
{
    return size >= length && memcmp(body, text, length) == 0;
}

#define HAS_TEXT(body, size, text) has_text(body, size, text, sizeof(text))

static void take_row(struct session *session, const unsigned char *body, size_t size)
{
    for (size_t at = sizeof(uint16_t); at + sizeof(uint32_t) <= size;) {
        uint32_t length = pg_number(body + at);

        at += sizeof(uint32_t);
        length = length <= size - at ? length : 0;
        session_add_answer(session, body + at, length);
        at += length;
    }
}

/* Returns whether the client has got ours in its place. */
static bool replace_error(struct postgres *pg, const unsigned char *body, size_t size)
{
    struct session *session = &pg->session;

    if (pg->is_read_only && has_code(body, size, IN_READ_ONLY_TRANSACTION)) {
        AUTO_FREE char *words = session_object(session, LG_DATABASE_CHANGE, session->database);

        pg_set_refusal(pg, words);
    } else if (!memmem(body, size, PG_REFUSED, strlen(PG_REFUSED))) {
        return false;
    }
    if (pg->refusal.length)
        pg_add_message(&session->wire.client.out, 'E', pg->refusal.data, pg->refusal.length);
    return pg->refusal.length;
}

/* Returns whether the client is not to get it. */
static bool take_our_error(struct postgres *pg, const unsigned char *body, size_t size)
{
    pg->session.has_failed = true;
    if (has_code(body, size, CANCELLED) || has_code(body, size, IN_FAILED_TRANSACTION))
        session_interrupt(&pg->session, body, size);
    return !HAS_TEXT(body, size, "SFATAL");
}

/* Returns whether the client is not to get it. */
static bool take_message(struct postgres *pg, int type, const unsigned char *body, size_t size)
{
    pg->is_copying &= type != 'C' && type != 'E' && type != 'Z';
    switch (type) {
    case 'Z':
        pg->status = (char)(size ? *body : 'E');
        pg->awaited -= pg->awaited > 0;
        return pg->is_asking || (pg->hides_ready && !pg->awaited);
    case 'G':
        pg->is_copying = true;
        pg->awaited = pg->is_simple;
        return false;
    case 'S':
        if (HAS_TEXT(body, size, "standard_conforming_strings"))
            pg->escapes = HAS_TEXT(body, size, "standard_conforming_strings\0off");
        return false;
    case 'A':
        return false;
    case 'C':
        pg->was_adopted |= !pg->is_asking && (HAS_TEXT(body, size, "BEGIN") ||
                                              HAS_TEXT(body, size, "START TRANSACTION"));
        return pg->is_asking;
    case 'N':
        return pg->is_asking || (pg->is_wrapped && has_code(body, size, IN_TRANSACTION_ALREADY));
    case 'E':
        return pg->is_asking ? take_our_error(pg, body, size) : replace_error(pg, body, size);
    default:
        if (type == 'D' && pg->is_asking)
            take_row(&pg->session, body, size);
        return pg->is_asking;
    }
}

bool pg_read_server(struct wire *wire)
{
    struct postgres *pg = (struct postgres *)wire;
    const unsigned char *head = side_bytes(&wire->server);

    if (side_count(&wire->server) < PG_HEAD_BYTES)
        return false;

    size_t size = pg_number(head + 1) - sizeof(uint32_t);
    bool is_wanted = pg->is_asking || (*head != 'D' && *head != 'd');

    if (size > MESSAGE_BYTES_MAX)
        return pg_fail(pg, "08P01", SERVER_MALFORMED);
    if (is_wanted && size <= READ_BYTES_MAX && side_count(&wire->server) < PG_HEAD_BYTES + size)
        return false;
    pg->session.has_failed |= pg->is_asking && size > READ_BYTES_MAX;
    wire_pass_answer(wire, PG_HEAD_BYTES + size,
                     is_wanted && take_message(pg, *head, head + PG_HEAD_BYTES,
                                               size <= READ_BYTES_MAX ? size : 0));
    return true;
}

bool pg_await_ready(struct postgres *pg)
{
    while (pg->awaited)
        if (!wire_pump(&pg->session.wire, false))
            return false;
    return true;
}

static void add_statement(struct text *out, const char *statement, const char *parameter)
{
    static const char no_more[] = {0, 0}, one[] = {0, 1};
    AUTO_TEXT struct text parse = {0}, bind = {0};

    /* One of ours that failed has left these behind. */
    pg_add_message(out, 'C', "P" OUR_NAME, sizeof("P" OUR_NAME));
    pg_add_message(out, 'C', "S" OUR_NAME, sizeof("S" OUR_NAME));
    add_string(&parse, OUR_NAME, "");
    add_string(&parse, statement, "");
    text_add_bytes(&parse, no_more, sizeof(no_more));
    pg_add_message(out, 'P', parse.data, parse.length);
    text_add_bytes(&bind, OUR_NAME "\0" OUR_NAME "\0\0", 2 * sizeof(OUR_NAME) + sizeof(no_more));
    text_add_bytes(&bind, parameter ? one : no_more, sizeof(one));
    if (parameter) {
        text_add_bytes(&bind, &(uint32_t){htonl(strlen(parameter))}, sizeof(uint32_t));
        text_add(&bind, parameter);
    }
    text_add_bytes(&bind, no_more, sizeof(no_more));
    pg_add_message(out, 'B', bind.data, bind.length);
    pg_add_message(out, 'E', OUR_NAME "\0\0\0\0", sizeof(OUR_NAME) + sizeof(uint32_t));
    pg_add_message(out, 'C', "S" OUR_NAME, sizeof("S" OUR_NAME));
}

static bool sync_for_us(struct postgres *pg)
{
    pg_add_message(&pg->session.wire.server.out, 'S', "", 0);
    pg->awaited++;
    return pg_await_ready(pg);
}

bool pg_ask(struct postgres *pg, const char *const *statements, const char *parameter)
{
    int tries = 0;
    bool hid = pg->hides_ready;
    bool goes_on = pg_await_ready(pg);

    pg->hides_ready = true;
    goes_on = goes_on && (!pg->is_unsynced || sync_for_us(pg));
    pg->hides_ready = hid;
    if (!goes_on)
        return false;
    do {
        session_begin_answer(&pg->session);
        for (const char *const *at = statements; *at; at++)
            add_statement(&pg->session.wire.server.out, *at, at[1] ? NULL : parameter);
        pg->is_asking = true;
        if (!sync_for_us(pg))
            return false;
        pg->is_asking = false;
    } while (session_asks_again(&pg->session, &tries));
    return !pg->session.has_failed;
}

static bool ask_in_our_time(struct session *session, const char *statement, const char *parameter)
{
    struct postgres *pg = (struct postgres *)session;
    const char *statements[] = {TAKE_OUR_TIME, statement, NULL};

    /* In a transaction of the client's, the setting would last. */
    return pg_await_ready(pg) && pg_ask(pg, statements + (pg->status != 'I'), parameter);
}

bool pg_inspect(struct session *session, const char *database, struct finding *finding)
{
    bool is_current = same_string(database, session->database);
    AUTO_FREE char *statement = xasprintf("SELECT (pg_control_system()).system_identifier, "
                                          "(SELECT oid FROM pg_database WHERE datname = %s)",
                                          is_current ? "current_database()" : "$1");

    if (!ask_in_our_time(session, statement, is_current ? NULL : database))
        return false;
    *finding = (struct finding){
        .server = hash_whole_name(session_answer(session, 0)),
        .birth = strtoull(session_answer(session, 1), NULL, 10),
        .exists = *session_answer(session, 1),
        .is_visible = is_current,
    };
    return true;
}

/* Whoever was connected a second before the job's oldest session is someone else. */
bool pg_look_inside(struct session *session, const char *database, struct inside *inside)
{
    AUTO_FREE char *statement =
        xasprintf("SELECT EXISTS (SELECT " OWN_RELATIONS "), "
                  "EXISTS (SELECT FROM pg_stat_activity WHERE datname = current_database() "
                  "AND usesysid IS NOT NULL AND pid <> pg_backend_pid() "
                  "AND coalesce(backend_type, 'client backend') = 'client backend' "
                  "AND coalesce(backend_start < clock_timestamp() - interval '%lld ms', true))",
                  (long long)(clock_ms() - peers_of(session).first_began) + 1000);

    (void)database;
    if (!ask_in_our_time(session, statement, NULL))
        return false;
    *inside = (struct inside){.is_empty = same_string(session_answer(session, 0), "f"),
                              .is_used = !same_string(session_answer(session, 1), "f")};
    return true;
}

/* Each write gives a row a new xmin. We never wait for a lock so long that another would fail. */
bool pg_list(struct session *session, const char *database)
{
    (void)database;
    return PG_ASK((struct postgres *)session, NULL, TAKE_OUR_TIME,
                  "SELECT FROM set_config('lock_timeout', '200ms', true)",
                  "SELECT c.oid::text || CASE WHEN c.relkind = 'r' THEN query_to_xml(format("
                  "'SELECT count(*), sum(xmin::text::bigint) FROM ONLY %I.%I', n.nspname, "
                  "c.relname), false, true, '')::text ELSE '' END " OWN_RELATIONS);
}
