#include "subjects/network/web.h"

#include <poll.h>
#include <string.h>
#include <sys/socket.h>

#include "base/clock.h"
#include "base/file.h"
#include "subjects/network/endpoint.h"
#include "subjects/network/events.h"
#include "subjects/network/hosts.h"
#include "subjects/network/pipe.h"
#include "subjects/network/settings.h"
#include "subjects/network/tls_hello.h"
#include "subjects/network/wish.h"

/* After so long a silence, the client may be waiting for its server to speak first. */
#define SILENCE_MS 200
#define LINGER_MS 2000

struct web {
    struct visit *visit;
    struct answers answers;
    struct text held;   /* what the client has sent, until it is judged */
    char *last_excused; /* by an audit or a waiver, which is logged once */
    struct http_reader reader;
};

static bool is_local(const struct lg_endpoint *endpoint)
{
    return endpoint->is_local || *endpoint->path;
}

static bool is_look(const struct web *web, const struct wish *wish)
{
    return web->visit->detour.endpoint.concerns & LG_CONCERN_LOOK && !wish->port;
}

static bool is_allowed(const struct web *web, const struct wish *wish)
{
    const struct lg_endpoint *endpoint = &web->visit->detour.endpoint;
    const struct strlist *entries = VALUES(web->visit->relay->spec, connect_allow);

    if (is_local(endpoint) && !wish->port)
        return is_look(web, wish) && wish_only_looks(wish);
    if (wish->host)
        return hosts_allow_name(entries, wish->host, wish->port ?: endpoint->port);
    return !(endpoint->concerns & LG_CONCERN_REMOTE) || hosts_lead_to(entries, endpoint);
}

/* An alias in ssh's settings is no host's name. */
static char *name_in_command(const struct detour *detour)
{
    CLEANUP(wish_free) struct wish wish = wish_of_ssh(detour_sender(detour));

    return wish.host && hosts_has_address(wish.host, &detour->endpoint) ? TAKE(wish.host) : NULL;
}

static struct objection objection_to(const struct web *web, const struct wish *wish)
{
    if (wish->port)
        return (struct objection){LG_RULE_REMOTE, LG_WEB_PROXIED,
                                  endpoint_entry(wish->host, wish->port)};
    if (!is_local(&web->visit->detour.endpoint)) {
        char *host = wish->host ? xstrdup(wish->host) : name_in_command(&web->visit->detour);

        return (struct objection){LG_RULE_REMOTE, host ? LG_WEB_HOST : 0, host ?: xstrdup("")};
    }
    if (is_look(web, wish) && wish->method)
        return (struct objection){LG_RULE_LIVE_SERVICE, LG_WEB_CHANGE, xstrdup(wish->method)};
    return (struct objection){LG_RULE_LIVE_SERVICE, 0, xstrdup("")};
}

/* To close a socket with unread bytes would reset it, and the client might lose the answer. */
static void hang_up(struct web *web)
{
    int client = web->reader.socket;
    int64_t deadline = clock_ms() + LINGER_MS;

    shutdown(client, SHUT_WR);
    shutdown(web->visit->server, SHUT_RDWR);
    while (clock_ms() < deadline && poll(&(struct pollfd){client, POLLIN, 0}, 1, LINGER_MS) > 0 &&
           recv(client, web->reader.buffer, sizeof(web->reader.buffer), 0) > 0)
        continue;
}

static void refuse(struct web *web, const struct wish *wish, const struct objection *objection)
{
    static const unsigned char access_denied[] = {0x15, 3, 3, 0, 2, 2, 49};
    AUTO_FREE char *words = network_words(&web->visit->detour.endpoint, objection);
    /* Of a proxy's answer, clients show only the first line. */
    AUTO_FREE char *line = xasprintf("HTTP/1.1 403 %.*s", (int)strcspn(words, "\n"), words);

    if (wish->method &&
        http_send(web->reader.socket, line, "Content-Type: text/plain\r\nConnection: close\r\n",
                  words, strlen(words)) < 0)
        return;
    if (!wish->method && *web->held.data == TLS_HANDSHAKE)
        send(web->reader.socket, access_denied, sizeof(access_denied), MSG_NOSIGNAL);
    hang_up(web);
}

static bool judge(struct web *web, const struct wish *wish)
{
    if (is_allowed(web, wish))
        return true;

    struct objection objection = objection_to(web, wish);
    AUTO_FREE char *text = objection.text;
    bool is_repeat = web->last_excused && same_string(text, web->last_excused);

    if (!detour_passes(web->visit->relay, &web->visit->detour,
                       is_repeat ? LG_DETOUR_JUDGE_AGAIN : LG_DETOUR_JUDGE, objection.rule,
                       objection.detail, text)) {
        refuse(web, wish, &objection);
        return false;
    }
    free(web->last_excused);
    web->last_excused = TAKE(text);
    return true;
}

/* The client took its connection for made, and so will try none of the name's other addresses. */
static bool reach_server(struct web *web, const char *name)
{
    struct visit *visit = web->visit;

    if (web->answers.are_flowing)
        return true;
    if (visit->server < 0)
        visit->server = detour_connect(&visit->detour);
    if (visit->server < 0 && name)
        visit->server = hosts_connect(name, &visit->detour);
    web->answers = (struct answers){visit->server, visit->detour.client, .are_flowing = false};
    return visit->server >= 0 && answers_start(&web->answers);
}

static bool pass_held(struct web *web)
{
    int r = file_write_all(web->visit->server, web->held.data, web->held.length);

    text_consume(&web->held, web->held.length);
    return r == 0;
}

static bool admit(struct web *web, const struct wish *wish)
{
    bool is_direct = !wish->port && !is_local(&web->visit->detour.endpoint);

    return judge(web, wish) && reach_server(web, is_direct ? wish->host : NULL) && pass_held(web);
}

static void hold_rest(struct web *web)
{
    struct http_reader *reader = &web->reader;

    text_add_bytes(&web->held, reader->buffer + reader->start, reader->end - reader->start);
    reader->start = reader->end;
}

/* All that follows a wish that passes goes unread. */
static void serve_stream(struct web *web, const struct wish *wish)
{
    hold_rest(web);
    if (web->held.length && admit(web, wish))
        pipe_stream(web->reader.socket, web->visit->server);
}

static void serve_tls(struct web *web)
{
    AUTO_FREE char *name = NULL;

    do
        hold_rest(web);
    while (tls_hello_read(web->held.data, web->held.length, &name) == TLS_HELLO_PARTIAL &&
           http_receive(&web->reader));

    CLEANUP(wish_free) struct wish wish = wish_of_name(name ?: "");

    serve_stream(web, &wish);
}

/* Parses some more of a request, and holds its bytes as they came. */
static bool advance(struct web *web)
{
    struct http_reader *reader = &web->reader;

    if (!http_receive(reader))
        return false;

    size_t start = reader->start;
    int r = http_parse(reader);

    text_add_bytes(&web->held, reader->buffer + start, reader->start - start);
    return r == 0;
}

/* A server that took the offer of another protocol would be sent what we cannot read. */
static void withdraw_upgrade(struct text *head)
{
    for (char *line = head->data; (line = strcasestr(line, "\nUpgrade:"));)
        *++line = 'X';
}

/* Each request is judged, since on one connection the next may be for another host. */
static bool serve_request(struct web *web, bool is_first)
{
    struct http_reader *reader = &web->reader;

    http_begin(reader, HTTP_REQUEST);
    reader->message.drops_body = true;
    while (!reader->message.has_head && advance(web))
        continue;
    if (!reader->message.has_head) {
        if (is_first)
            serve_stream(web, &(struct wish){0});
        return false;
    }

    CLEANUP(wish_free) struct wish wish = wish_of_request(reader);
    bool may_upgrade = wish.port ? reader->parser.method == HTTP_CONNECT : !is_look(web, &wish);

    if (reader->parser.upgrade && may_upgrade) {
        serve_stream(web, &wish);
        return false;
    }
    withdraw_upgrade(&web->held);

    bool goes_on = admit(web, &wish);

    while (goes_on && !reader->message.is_complete)
        goes_on = advance(web) && pass_held(web);
    return goes_on;
}

void web_serve(struct visit *visit)
{
    AUTO_FREE struct web *web = xcalloc(1, sizeof(*web));
    struct http_reader *reader = &web->reader;

    web->visit = visit;
    reader->socket = visit->detour.client;
    reader->end = visit->unread.length;
    if (reader->end > sizeof(reader->buffer))
        return;
    memcpy(reader->buffer, text_string(&visit->unread), reader->end);

    struct pollfd client = {reader->socket, POLLIN, 0};
    bool speaks = reader->end || poll(&client, 1, SILENCE_MS);
    /* A slow client may yet give a name that has other addresses. */
    bool goes_on = (speaks && visit->server < 0) || reach_server(web, NULL) ||
                   (visit->server < 0 && poll(&client, 1, LINGER_MS) > 0);

    if (goes_on && http_receive(reader)) {
        if (reader->buffer[0] == TLS_HANDSHAKE)
            serve_tls(web);
        else
            for (bool is_first = true; serve_request(web, is_first); is_first = false)
                continue;
    }
    shutdown(visit->server, SHUT_WR);
    answers_finish(&web->answers);
    http_free(reader);
    text_free(&web->held);
    free(web->last_excused);
}
