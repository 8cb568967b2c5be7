#include "subjects/databases/relay.h"

#include <ctype.h>
#include <malloc.h>
#include <pthread.h>
#include <stdatomic.h>
#include <string.h>
#include <sys/param.h>
#include <sys/resource.h>

#include "base/clock.h"
#include "subjects/databases/claims.h"
#include "subjects/databases/door.h"
#include "subjects/databases/mysql.h"
#include "subjects/databases/mysql_login.h"
#include "subjects/databases/peers.h"
#include "subjects/databases/postgres.h"
#include "subjects/databases/redis.h"
#include "sys/rights.h"

#define STACK_BYTES (256 << 10)
#define LINGER_US 10000
#define LINGER_US_MAX 900000
#define TLS_HANDSHAKE 0x16

struct visit {
    const struct relay *relay;
    struct detour detour;
};

static struct detour_listeners listeners;
static atomic_size_t visits;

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

/* NULL for any other. A request in words could be HTTP's or memcached's as well as Redis's. */
static const struct protocol *recognize(struct session *session)
{
    struct wire *wire = &session->wire;

    while (!side_count(&wire->client) && !side_count(&wire->server))
        if (!wire_pump(wire, true))
            return NULL;
    if (side_count(&wire->server))
        return mysql_recognizes(wire) ? &mysql_protocol : NULL;
    if (*side_bytes(&wire->client) == '*' ||
        ((isalpha(*side_bytes(&wire->client)) || isspace(*side_bytes(&wire->client))) &&
         is_known_for(&session->detour, "redis* valkey*", "6379")))
        return &redis_protocol;
    return postgres_recognizes(wire) ? &postgres_protocol : NULL;
}

static void serve_unknown(struct session *session)
{
    const struct side *client = &session->wire.client;
    const struct detour *detour = &session->detour;

    if (side_count(client) && *side_bytes(client) == TLS_HANDSHAKE &&
        is_known_for(detour, "postgres pgbouncer redis* valkey*", "5432 6432 6379"))
        session_pipe(session, LG_RULE_DATABASE, LG_DATABASE_UNREADABLE);
    else
        session_pipe(session,
                     detour->endpoint.port && !detour->endpoint.is_local ? LG_RULE_REMOTE
                                                                         : LG_RULE_LIVE_SERVICE,
                     0);
}

void databases_serve(const struct relay *relay, const struct detour *detour, int server)
{
    struct session first = {.wire = wire_open(detour->client, server),
                            .relay = relay,
                            .detour = *detour,
                            .began = clock_ms()};
    const struct protocol *protocol = first.protocol = recognize(&first);
    AUTO_FREE struct session *session =
        xcalloc(1, protocol ? protocol->session_size : sizeof(first));

    *session = first;
    peers_add(session);
    if (!protocol)
        serve_unknown(session);
    else if (spec_rule_on(relay->spec, LG_RULE_DATABASE))
        protocol->serve(session);
    else
        wire_pipe(&session->wire);
    claims_leave(session, false);
    wire_finish(&session->wire);
    peers_remove(session);
    if (protocol && protocol->release)
        protocol->release(session);
    wire_free(&session->wire);
    strlist_free(&session->answer);
    strlist_free(&session->others);
    free(session->database);
    free(session->last_allowed);
}

static void *visit_main(void *context)
{
    struct visit *visit = context;

    if (detour_find(&visit->detour)) {
        AUTO_CLOSE int server = door_connect(&visit->detour);

        if (server >= 0)
            databases_serve(visit->relay, &visit->detour, server);
        detour_ask(&visit->detour, LG_DETOUR_END, 0, 0, NULL);
    }
    close(visit->detour.client);
    free(visit);
    atomic_fetch_sub(&visits, 1);
    return NULL;
}

static void serve(const struct relay *relay)
{
    struct rlimit files;
    pthread_attr_t attributes;
    pthread_t thread;

    if (rights_keep(0, &(struct error){0}) < 0)
        return;
    if (getrlimit(RLIMIT_NOFILE, &files) == 0)
        setrlimit(RLIMIT_NOFILE, &(struct rlimit){files.rlim_max, files.rlim_max});
    mallopt(M_ARENA_MAX, 1);
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, STACK_BYTES);
    pthread_attr_setdetachstate(&attributes, PTHREAD_CREATE_DETACHED);
    for (int client; (client = relay_accept(relay, listeners.tcp, listeners.local)) >= 0;) {
        struct visit *visit = xcalloc(1, sizeof(*visit));

        *visit = (struct visit){relay, {relay->pass, .client = client}};
        atomic_fetch_add(&visits, 1);
        if (pthread_create(&thread, &attributes, visit_main, visit) != 0) {
            close(client);
            free(visit);
            atomic_fetch_sub(&visits, 1);
        }
    }
    close(listeners.tcp);
    close(listeners.local);
    /* A process that outlives the guard keeps its connections. */
    for (useconds_t pause = LINGER_US; visits; pause = MIN(2 * pause, LINGER_US_MAX))
        usleep(pause);
}

static int prepare(struct spec *spec, const struct user *user, struct error *error)
{
    (void)user;
    (void)error;
    return databases_are_relayed(spec);
}

static int open_part(struct spec *spec, const struct user *user)
{
    (void)user;
    return detour_listen(spec, &listeners) ?: 1;
}

const struct relay_part databases_relay = {
    .name = "lg-relay-data",
    .servers = "databases",
    .prepare = prepare,
    .open = open_part,
    .serve = serve,
};
