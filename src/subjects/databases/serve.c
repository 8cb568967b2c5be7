#include "subjects/databases/serve.h"

#include <ctype.h>
#include <string.h>

#include "base/clock.h"
#include "base/file.h"
#include "subjects/databases/claims.h"
#include "subjects/databases/mysql.h"
#include "subjects/databases/mysql_login.h"
#include "subjects/databases/peers.h"
#include "subjects/databases/postgres.h"
#include "subjects/databases/redis.h"

bool databases_are_relayed(const struct spec *spec)
{
    return spec_rule_on(spec, LG_RULE_DATABASE) ||
           (spec->rules[LG_RULE_DATABASE].state == RULE_OFF &&
            spec_rule_on(spec, LG_RULE_LIVE_SERVICE));
}

static bool is_known_for(const struct detour *detour, const char *programs, const char *ports)
{
    AUTO_FREE char *program = detour_program(detour);
    AUTO_FREE char *port = xasprintf("%u", detour->endpoint.port);

    return word_matches(program, programs, 0) || word_in(port, ports);
}

/* As from `echo >/dev/tcp/…`. No SQL server would take that for anything. */
static bool only_knocks(const struct session *session)
{
    const struct side *client = &session->wire.client;

    return side_count(client) <= strlen("\r\n") &&
           strspn((const char *)side_bytes(client), "\r\n") == side_count(client) &&
           is_known_for(&session->detour, "postgres pgbouncer mysqld mariadbd", "5432 6432 3306");
}

/* NULL for any other. A request in words could be HTTP's or memcached's as well as Redis's. */
static const struct protocol *recognize(struct session *session)
{
    struct wire *wire = &session->wire;

    while (!side_count(&wire->server) && (!side_count(&wire->client) || only_knocks(session)))
        if (!wire_pump(wire, true)) {
            wire_pass(wire, side_count(&wire->client), true);
            return NULL;
        }
    if (side_count(&wire->server))
        return mysql_recognizes(wire) ? &mysql_protocol : NULL;
    if (*side_bytes(&wire->client) == '*' ||
        ((isalpha(*side_bytes(&wire->client)) || isspace(*side_bytes(&wire->client))) &&
         is_known_for(&session->detour, "redis* valkey*", "6379")))
        return &redis_protocol;
    return postgres_recognizes(wire) ? &postgres_protocol : NULL;
}

/* Returns false if the next subject is to go on from what has come so far. */
static bool serve_unknown(struct session *session, struct visit *visit)
{
    const struct side *client = &session->wire.client, *server = &session->wire.server;

    if (side_count(client) && *side_bytes(client) == TLS_HANDSHAKE &&
        is_known_for(&session->detour, "postgres pgbouncer redis* valkey*", "5432 6432 6379")) {
        session_pipe(session, LG_RULE_DATABASE, LG_DATABASE_UNREADABLE);
        return true;
    }
    if (side_count(client))
        text_add_bytes(&visit->unread, side_bytes(client), side_count(client));
    return side_count(server) &&
           file_write_all(client->fd, side_bytes(server), side_count(server)) < 0;
}

bool databases_serve(struct visit *visit)
{
    const struct relay *relay = visit->relay;
    const struct detour *detour = &visit->detour;
    bool is_served = true;

    if (!(detour->endpoint.concerns & LG_CONCERN_DATABASE))
        return false;
    if (visit->server < 0 && (visit->server = door_connect(detour)) < 0)
        return true;

    struct session first = {.wire = wire_open(detour->client, visit->server),
                            .relay = relay,
                            .detour = *detour,
                            .began = clock_ms()};
    const struct protocol *protocol = first.protocol = recognize(&first);
    AUTO_FREE struct session *session =
        xcalloc(1, protocol ? protocol->session_size : sizeof(first));

    *session = first;
    peers_add(session);
    if (!protocol)
        is_served = serve_unknown(session, visit);
    else if (spec_rule_on(relay->spec, LG_RULE_DATABASE))
        protocol->serve(session);
    else
        wire_pipe(&session->wire);
    claims_leave(session, false);
    if (is_served)
        wire_finish(&session->wire);
    peers_remove(session);
    if (protocol && protocol->release)
        protocol->release(session);
    wire_free(&session->wire);
    strlist_free(&session->answer);
    text_free(&session->interruption);
    strlist_free(&session->others);
    free(session->database);
    free(session->last_allowed);
    return is_served;
}
