#include "subjects/databases/mysql_login.h"

#include <string.h>

#include "subjects/databases/peers.h"

#define PROTOCOL_VERSION 10
#define GREETING_BYTES_MAX 1024
#define LOGIN_BYTES_MAX (1 << 17)

enum capability {
    COMPRESSION = 1 << 5,
    PROTOCOL_41 = 1 << 9,
    TLS = 1 << 11,
    NO_EOF_PACKETS = 1 << 24,
    OPTIONAL_METADATA = 1 << 25,
    ZSTD = 1 << 26,
    QUERY_ATTRIBUTES = 1 << 27,
    UNREAD = COMPRESSION | TLS | NO_EOF_PACKETS | OPTIONAL_METADATA | ZSTD | QUERY_ATTRIBUTES,
    /* Of MariaDB's own: progress reports, cached metadata, and a result for each row of a batch. */
    MARIADB_UNREAD = 1 << 0 | 1 << 4 | 1 << 5,
};

/* What follows the server's version. */
struct __attribute__((packed)) greeting {
    uint32_t connection;
    char nonce[8];
    char filler;
    uint16_t capabilities;
    char language;
    uint16_t status;
    uint16_t more_capabilities;
    char reserved[7];
    uint32_t mariadb_capabilities;
    char more_nonce[12];
};

struct __attribute__((packed)) login {
    uint32_t capabilities;
    char unread[24];
    uint32_t mariadb_capabilities;
};

/* NULL if it is too short. */
static struct greeting *greeting_in(const struct side *server)
{
    unsigned char *body = side_bytes(server) + MY_HEAD_BYTES;
    size_t size = my_number(side_bytes(server), 3), start = strnlen((char *)body, size) + 1;

    return start + sizeof(struct greeting) <= size ? (struct greeting *)(body + start) : NULL;
}

bool mysql_recognizes(struct wire *wire)
{
    const struct side *server = &wire->server;

    for (size_t wanted = MY_HEAD_BYTES;;
         wanted = MY_HEAD_BYTES + my_number(side_bytes(server), 3)) {
        while (side_count(server) < wanted)
            if (!wire_pump(wire, false))
                return false;
        if (my_number(side_bytes(server), MY_HEAD_BYTES) - 1 >= GREETING_BYTES_MAX)
            return false;
        if (wanted > MY_HEAD_BYTES)
            return side_bytes(server)[MY_HEAD_BYTES] == PROTOCOL_VERSION && greeting_in(server);
    }
}

/* Returns false if the session is not to be read. */
static bool pass_greeting(struct mysql *my)
{
    struct session *session = &my->session;
    struct wire *wire = &session->wire;
    struct greeting *greeting = greeting_in(&wire->server);

    if (greeting->capabilities & TLS && session_is_lenient(session)) {
        session_remark(session, LG_DATABASE_UNJUDGED);
        wire_pipe(wire);
        return false;
    }
    greeting->capabilities &= (uint16_t)~UNREAD;
    greeting->more_capabilities &= (uint16_t) ~(UNREAD >> 16);
    greeting->mariadb_capabilities &= ~MARIADB_UNREAD;
    memcpy(my->nonce, greeting->nonce, sizeof(greeting->nonce));
    memcpy(my->nonce + sizeof(greeting->nonce), greeting->more_nonce, sizeof(greeting->more_nonce));
    peers_set_number(session, greeting->connection);
    wire_pass_answer(wire, MY_HEAD_BYTES + my_number(side_bytes(&wire->server), 3), false);
    wire->read_server = my_read_server;
    return true;
}

bool my_log_in(struct mysql *my)
{
    static const char own_client[] = "\x0c_client_name\x08libmysql";
    struct wire *wire = &my->session.wire;

    if (!pass_greeting(my) || !wire_need(wire, MY_HEAD_BYTES))
        return false;

    size_t size = my_number(side_bytes(&wire->client), 3);

    if (size < sizeof(struct login) || size > LOGIN_BYTES_MAX)
        return my_fail(my, 2, CLIENT_MALFORMED);
    if (!wire_need(wire, MY_HEAD_BYTES + size))
        return false;

    struct login *login = (struct login *)(side_bytes(&wire->client) + MY_HEAD_BYTES);

    if (login->capabilities & TLS && size == sizeof(*login)) {
        AUTO_FREE char *words = session_object(&my->session, LG_DATABASE_UNREADABLE, NULL);

        return my_fail(my, 2, words ?: CLIENT_MALFORMED);
    }
    if (!(login->capabilities & PROTOCOL_41))
        return my_fail(my, 2, CLIENT_MALFORMED);
    login->capabilities &= ~UNREAD;
    login->mariadb_capabilities &= ~MARIADB_UNREAD;
    my->needs_key = !*my->session.detour.endpoint.path &&
                    memmem(login, size, own_client, sizeof(own_client) - 1);
    text_add_bytes(&my->awaited, &(char){MY_CHANGE_USER}, 1);
    return wire_pass(wire, MY_HEAD_BYTES + size, false);
}
