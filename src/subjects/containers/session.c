#include "subjects/containers/session.h"

#include <poll.h>
#include <string.h>
#include <sys/socket.h>

#include "base/alloc.h"
#include "base/file.h"
#include "subjects/containers/routes.h"
#include "subjects/containers/settings.h"
#include "subjects/containers/stream.h"

#define JSON_MEBIBYTES_MAX 4

struct session {
    const struct owner *owner;
    struct http_reader client;
    struct http_reader engine;
};

static void session_free(struct session *session)
{
    http_free(&session->client);
    http_free(&session->engine);
}

static bool answer(struct session *session, int status, const char *headers, const char *body)
{
    bool goes_on = session->client.message.is_complete && session->client.message.keeps_alive &&
                   session->engine.socket >= 0 && status != HTTP_STATUS_BAD_GATEWAY;
    AUTO_FREE char *line = xasprintf("HTTP/1.1 %d %s", status, http_status_str(status));
    AUTO_FREE char *all = xasprintf("%s%s", headers, goes_on ? "" : "Connection: close\r\n");

    return http_send(session->client.socket, line, all, body, strlen(body)) == 0 && goes_on;
}

/* Docker's clients read the message, and Podman's the other two as well. */
static bool answer_with_error(struct session *session, const struct call *call)
{
    AUTO_JSON json_object *error = json_object_new_object();
    bool is_missing = strcasestr(call->message, "no such container");

    json_set_text(error, "message", call->message);
    json_set_text(error, "cause", is_missing ? "no such container" : call->message);
    json_set_number(error, "response", call->status);
    return answer(session, call->status, "Content-Type: application/json\r\n",
                  session->client.parser.method == HTTP_HEAD ? "" : json_line(error));
}

static void read_body(struct session *session, struct call *call, bool is_json)
{
    struct http_message *request = &session->client.message;
    int r = http_read_body(&session->client, JSON_MEBIBYTES_MAX << 20);

    if (r == 0 && is_json)
        call->body = json_tokener_parse(request->body.length ? request->body.data : "{}");
    if (r == -EFBIG)
        call_fail(call, HTTP_STATUS_PAYLOAD_TOO_LARGE,
                  "liveguard: cannot judge a request of more than %d MiB", JSON_MEBIBYTES_MAX);
    else if (r < 0 || (is_json && !json_object_is_type(call->body, json_type_object)))
        call_fail(call, HTTP_STATUS_BAD_REQUEST,
                  "liveguard: cannot judge this request: its body is no JSON object");
}

/* A client may not read before it has sent all. */
static bool refuse(struct session *session, const struct call *call)
{
    session->client.message.drops_body = true;
    text_free(&session->client.message.body);
    return http_read_body(&session->client, 0) != -EPIPE && answer_with_error(session, call);
}

/* For a short exchange that we change, or have to follow up. */
static bool pass_whole(struct session *session, struct call *call)
{
    const struct http_message *request = &session->client.message;
    AUTO_FREE char *line = xasprintf("%s %s HTTP/1.1", call->method, call->target);
    bool has_host = strcasestr(text_string(&request->headers), "Host:");
    AUTO_FREE char *asked =
        xasprintf("%s%s", text_string(&request->headers), has_host ? "" : "Host: docker\r\n");
    const char *body = call->body ? json_line(call->body) : text_string(&request->body);
    AUTO_JSON json_object *result = NULL;
    int status = http_send(session->engine.socket, line, asked, body, strlen(body));

    if (status == 0)
        status = api_read(&session->engine, &result);

    AUTO_TEXT struct text headers = session->engine.message.headers;
    AUTO_TEXT struct text content = session->engine.message.body;

    session->engine.message.headers = session->engine.message.body = (struct text){0};
    if (status < 0)
        call_check(call, status, NULL);
    call->engine_status = status;
    if (call->finish)
        call->finish(call, result);
    return call->status
               ? answer_with_error(session, call)
               : answer(session, status, text_string(&headers),
                        call->has_changed_answer ? json_line(result) : text_string(&content));
}

static bool pass_as_stream(struct session *session, struct call *call, bool may_hijack)
{
    const struct http_message *request = &session->client.message;
    const http_parser *parser = &session->client.parser;
    AUTO_FREE char *head =
        xasprintf("%s %s HTTP/1.%d\r\n%s%s%s\r\n", call->method, call->target, parser->http_minor,
                  text_string(&request->headers), text_string(&request->framing),
                  parser->upgrade && may_hijack ? "Connection: Upgrade\r\n"
                  : request->keeps_alive        ? ""
                                                : "Connection: close\r\n");
    bool goes_on = file_write_all(session->engine.socket, head, strlen(head)) == 0 &&
                   stream_exchange(&session->client, call, may_hijack) && request->keeps_alive;

    /* A sieve has refused, and the engine is left with a request that will never end. */
    if (call->status && !session->engine.message.has_head) {
        shutdown(session->engine.socket, SHUT_RDWR);
        session->client.message.keeps_alive = false;
        answer_with_error(session, call);
    }
    return goes_on;
}

/* An engine that closes an idle connection closes the client's too. */
static bool await_request(const struct session *session)
{
    struct pollfd ends[] = {{session->client.socket, POLLIN, 0},
                            {session->engine.socket, POLLIN, 0}};

    return session->client.start < session->client.end ||
           (TEMP_FAILURE_RETRY(poll(ends, ARRAY_SIZE(ends), -1)) > 0 && !ends[1].revents);
}

/* Returns whether another can follow. */
static bool serve_request(struct session *session)
{
    static const char go_on[] = "HTTP/1.1 100 Continue\r\n\r\n";
    struct http_reader *client = &session->client;
    AUTO_CALL struct call call = {session->owner, client->socket, &session->engine,
                                  .request = &client->message};

    http_begin(client, HTTP_REQUEST);

    int r = http_read_head(client);

    if (r < 0) {
        call_fail(&call, HTTP_STATUS_BAD_REQUEST, "liveguard: cannot read this request: %s",
                  http_errno_description(client->parser.http_errno));
        return r != -EPIPE && answer_with_error(session, &call);
    }
    call.method = http_method_str(client->parser.method);
    call.target = xstrdup(text_string(&client->message.target));

    const struct route *route = routes_find(&call);

    if (client->message.expects_continue &&
        file_write_all(client->socket, go_on, strlen(go_on)) < 0)
        return false;
    if (session->engine.socket < 0)
        call_fail(&call, HTTP_STATUS_BAD_GATEWAY, "liveguard: cannot reach the engine at %s: %s",
                  TEXT_OF(session->owner->spec, engine), strerror(-session->engine.socket));
    if (route->flags & ROUTE_READS_BODY)
        read_body(session, &call, true);
    if (route->judge && !call.status)
        route->judge(&call);
    if (call.finish && !call.body && !call.status)
        read_body(session, &call, false);
    if (call.status)
        return refuse(session, &call);
    return call.body || call.finish ? pass_whole(session, &call)
                                    : pass_as_stream(session, &call, route->flags & ROUTE_HIJACKS);
}

void session_serve(const struct owner *owner, int client, int engine)
{
    CLEANUP(session_free)
    struct session session = {owner, .client.socket = client, .engine.socket = engine};

    while (serve_request(&session) && await_request(&session))
        continue;
}
