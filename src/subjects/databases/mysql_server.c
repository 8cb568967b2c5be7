#include "subjects/databases/mysql_server.h"

#include <string.h>
#include <sys/param.h>

#include "spec/hashes.h"
#include "subjects/databases/peers.h"

/* Of a longer packet we read only the start, unless we have asked. */
#define READ_BYTES_MAX 1024
#define ACCESS_DENIED 1044
#define IN_READ_ONLY_TRANSACTION 1792

enum interruption {
    SHUTTING_DOWN = 1053,
    QUERY_KILLED = 1317,
    CONNECTION_KILLED = 1927,
    OUT_OF_TIME_IN_MARIADB = 1969,
    OUT_OF_TIME_IN_MYSQL = 3024,
};

enum first_byte {
    OK = 0x00,
    MORE_TO_LOG_IN = 0x01,
    SEND_FILE = 0xfb,
    END = 0xfe,
    ERROR = 0xff,
};

enum status {
    MORE_RESULTS = 1 << 3,
    CURSOR_EXISTS = 1 << 6,
    NO_BACKSLASH_ESCAPES = 1 << 9,
};

struct packet {
    const unsigned char *at;
    const unsigned char *end;
};

void my_add_packet(struct text *out, int sequence, const void *body, size_t size)
{
    text_add_bytes(out, (unsigned char[]){size, size >> 8, size >> 16, sequence}, MY_HEAD_BYTES);
    text_add_bytes(out, body, size);
}

void my_add_error(struct mysql *my, int sequence, const char *words)
{
    AUTO_FREE char *body =
        xasprintf("%c%c%c#42000%s", ERROR, ACCESS_DENIED & 0xff, ACCESS_DENIED >> 8, words);

    my_add_packet(&my->session.wire.client.out, sequence, body, strlen(body));
}

bool my_fail(struct mysql *my, int sequence, const char *words)
{
    if (!my->session.wire.passing)
        my_add_error(my, sequence, words);
    wire_break(&my->session.wire);
    return false;
}

/* What is not there reads as 0. */
static size_t take_fixed(struct packet *packet, size_t count)
{
    count = MIN(count, (size_t)(packet->end - packet->at));
    packet->at += count;
    return my_number(packet->at - count, count);
}

static size_t take_length(struct packet *packet)
{
    size_t first = take_fixed(packet, 1);

    if (first <= SEND_FILE)
        return first == SEND_FILE ? 0 : first; /* NULL */
    return take_fixed(packet, first == END ? sizeof(uint64_t) : first - SEND_FILE + 1);
}

static void take_row(struct session *session, struct packet packet)
{
    while (packet.at < packet.end) {
        size_t length = take_length(&packet);

        length = MIN(length, (size_t)(packet.end - packet.at));
        session_add_answer(session, packet.at, length);
        packet.at += length;
    }
}

static void end_result(struct mysql *my, size_t status)
{
    my->ends_left = 0;
    if (!(status & MORE_RESULTS))
        text_consume(&my->awaited, 1);
}

static void take_ok(struct mysql *my, struct packet packet)
{
    take_length(&packet);
    take_length(&packet);

    size_t status = take_fixed(&packet, sizeof(uint16_t));

    my->escapes = !(status & NO_BACKSLASH_ESCAPES);
    end_result(my, status);
}

static void take_end(struct mysql *my, struct packet packet, int command)
{
    take_fixed(&packet, sizeof(uint16_t));

    size_t status = take_fixed(&packet, sizeof(uint16_t));

    if (!--my->ends_left || (command != MY_PREPARE && status & CURSOR_EXISTS))
        end_result(my, command == MY_PREPARE ? 0 : status);
}

static bool is_interruption(size_t number)
{
    return number == SHUTTING_DOWN || number == QUERY_KILLED || number == CONNECTION_KILLED ||
           number == OUT_OF_TIME_IN_MARIADB || number == OUT_OF_TIME_IN_MYSQL;
}

/* Returns whether the client has got ours in its place. */
static bool take_error(struct mysql *my, struct packet packet, int sequence)
{
    struct session *session = &my->session;
    struct packet rest = {packet.at + 1, packet.end};
    size_t number = take_fixed(&rest, sizeof(uint16_t));

    end_result(my, 0);
    session->has_failed |= my->is_asking;
    if (my->is_asking && is_interruption(number))
        session_interrupt(session, packet.at, packet.end - packet.at);
    if (my->is_asking || !my->is_read_only || number != IN_READ_ONLY_TRANSACTION)
        return false;

    AUTO_FREE char *words = session_object(session, LG_DATABASE_CHANGE, session->database);

    if (words)
        my_add_error(my, sequence, words);
    return words;
}

/*
 * A first login by caching_sha2_password needs TLS or the server's key, for which MySQL's own
 * client does not ask. Under sha256_password it does, and then sends the very same bytes.
 */
static bool switch_to_key(struct mysql *my, struct packet packet, int first, int sequence)
{
    static const char name[] = "\376sha256_password";
    enum {
        FULL_LOGIN = 4
    };
    AUTO_TEXT struct text body = {0};

    my->needs_key &= first != END;
    if (!my->needs_key || first != MORE_TO_LOG_IN || packet.end - packet.at != 1 ||
        *packet.at != FULL_LOGIN)
        return false;
    text_add_bytes(&body, name, sizeof(name));
    text_add_bytes(&body, my->nonce, sizeof(my->nonce));
    my_add_packet(&my->session.wire.client.out, sequence, body.data, body.length + 1);
    return my->has_switched = true;
}

static void begin_result(struct mysql *my, struct packet packet, int first, int command)
{
    if (command == MY_PREPARE) {
        take_fixed(&packet, sizeof(uint32_t));
        my->ends_left = take_fixed(&packet, sizeof(uint16_t)) != 0;
        my->ends_left += take_fixed(&packet, sizeof(uint16_t)) != 0;
        if (!my->ends_left)
            end_result(my, 0);
    } else if (first == OK) {
        take_ok(my, packet);
    } else if (command != MY_QUERY && command != MY_EXECUTE && command != MY_BULK_EXECUTE) {
        end_result(my, 0);
    } else {
        my->wants_file = first == SEND_FILE;
        my->ends_left = my->wants_file ? 0 : 2;
    }
}

/* Returns whether the client is not to get it. */
static bool take_packet(struct mysql *my, struct packet packet, size_t size, int sequence)
{
    enum {
        END_BYTES_MAX = 8
    };
    int command = (unsigned char)*my->awaited.data;
    struct packet rest = packet;
    int first = (int)take_fixed(&rest, 1);

    if (first == ERROR)
        return take_error(my, packet, sequence) || my->is_asking;
    if (command == MY_CHANGE_USER && first != OK)
        return switch_to_key(my, rest, first, sequence);
    if (!my->ends_left && (command == MY_FETCH || command == MY_FIELD_LIST))
        my->ends_left = 1;
    if (!my->ends_left)
        begin_result(my, rest, first, command);
    else if (first == END && size <= END_BYTES_MAX)
        take_end(my, rest, command);
    else if (my->is_asking && my->ends_left == 1)
        take_row(&my->session, packet);
    return my->is_asking;
}

bool my_read_server(struct wire *wire)
{
    struct mysql *my = (struct mysql *)wire;
    const unsigned char *head = side_bytes(&wire->server), *body = head + MY_HEAD_BYTES;

    if (side_count(&wire->server) < MY_HEAD_BYTES)
        return false;

    size_t size = my_number(head, 3), wanted = my->is_asking ? size : MIN(size, READ_BYTES_MAX);

    if (side_count(&wire->server) < MY_HEAD_BYTES + wanted)
        return false;
    wire_pass_answer(wire, MY_HEAD_BYTES + size,
                     my->goes_on || !my->awaited.length
                         ? my->goes_on && wire->drops
                         : take_packet(my, (struct packet){body, body + wanted}, size, head[3]));
    my->goes_on = size == MY_FULL_PACKET;
    return true;
}

bool my_await_answers(struct mysql *my)
{
    while (my->awaited.length || my->session.wire.passing)
        if (my->wants_file || !wire_pump(&my->session.wire, false))
            return false;
    return true;
}

bool my_ask(struct mysql *my, const char *statement)
{
    AUTO_FREE char *body = xasprintf("%c%s", MY_QUERY, statement);
    int tries = 0;

    if (strlen(body) >= MY_FULL_PACKET || !my_await_answers(my))
        return false;
    do {
        session_begin_answer(&my->session);
        my_add_packet(&my->session.wire.server.out, 0, body, strlen(body));
        text_add_bytes(&my->awaited, body, 1);
        my->is_asking = true;
        if (!my_await_answers(my))
            return false;
        my->is_asking = false;
    } while (session_asks_again(&my->session, &tries));
    return !my->session.has_failed;
}

/* In hexadecimal, it reads the same in every mode and character set. */
static char *literal_of(const char *name)
{
    AUTO_TEXT struct text literal = {0};

    text_add(&literal, "_utf8mb4 X'");
    for (; *name; name++)
        text_addf(&literal, "%02x", (unsigned char)*name);
    text_add(&literal, "'");
    return text_take(&literal);
}

bool my_inspect(struct session *session, const char *database, struct finding *finding)
{
    AUTO_FREE char *name = literal_of(database);
    AUTO_FREE char *statement =
        xasprintf("SELECT CONCAT(@@hostname, @@datadir), COUNT(*) "
                  "FROM information_schema.schemata WHERE schema_name = %s LIMIT 1",
                  name);

    if (!my_ask((struct mysql *)session, statement))
        return false;
    *finding = (struct finding){
        .server = hash_whole_name(session_answer(session, 0)),
        .exists = !same_string(session_answer(session, 1), "0"),
        .is_visible = true,
    };
    return true;
}

/* Whoever has a lower number than each of the job's sessions is someone else. */
bool my_look_inside(struct session *session, const char *database, struct inside *inside)
{
    AUTO_FREE char *name = literal_of(database);
    AUTO_FREE char *statement = xasprintf(
        "SELECT (SELECT COUNT(*) FROM information_schema.tables WHERE table_schema = %s), "
        "(SELECT COUNT(*) FROM information_schema.processlist WHERE db = %s AND id < %lld)"
        " LIMIT 1",
        name, name, (long long)peers_of(session).lowest_number);

    if (!my_ask((struct mysql *)session, statement))
        return false;
    *inside = (struct inside){
        /* A user may see none of the tables of the server's own. */
        .is_empty = same_string(session_answer(session, 0), "0") &&
                    !word_in(database, session->protocol->maintenance),
        .is_used = !same_string(session_answer(session, 1), "0"),
    };
    return true;
}

static void add_name(struct text *text, const char *name)
{
    text_add(text, "`");
    for (; *name; name++)
        text_addf(text, "%s%c", *name == '`' ? "`" : "", *name);
    text_add(text, "`");
}

/* A table at which the statement is killed gets no sum, and only the list of errors says why. */
static bool take_sums(struct session *session, const char *statement, struct strlist *sums)
{
    static const char killed[] = "\xff\x25\x05#70100Query execution was interrupted";

    if (!my_ask((struct mysql *)session, statement))
        return false;
    for (size_t i = 0; i < session->answer.count; i += 2)
        strlist_push(
            sums, xasprintf("%s %s", session_answer(session, i), session_answer(session, i + 1)));
    if (!my_ask((struct mysql *)session, "SHOW ERRORS"))
        return false;
    strlist_for_each(field, &session->answer)
        if (is_interruption(strtoul(field, NULL, 10)))
            session_interrupt(session, killed, strlen(killed));
    return true;
}

bool my_list(struct session *session, const char *database)
{
    AUTO_FREE char *name = literal_of(database);
    AUTO_FREE char *tables = xasprintf(
        "SELECT table_name FROM information_schema.tables WHERE table_schema = %s LIMIT 100000",
        name);
    AUTO_TEXT struct text statement = {0};
    AUTO_STRLIST struct strlist sums = {0};

    if (!my_ask((struct mysql *)session, tables))
        return false;
    strlist_for_each(table, &session->answer) {
        text_add(&statement, statement.length ? ", " : "CHECKSUM TABLE ");
        add_name(&statement, database);
        text_add(&statement, ".");
        add_name(&statement, table);
    }
    for (int tries = 0; statement.length;) {
        strlist_free(&sums);
        if (!take_sums(session, statement.data, &sums))
            return false;
        if (!session_asks_again(session, &tries))
            break;
    }
    strlist_free(&session->answer);
    strlist_add_all(&session->answer, &sums);
    return !session->was_interrupted;
}
