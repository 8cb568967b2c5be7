#include "subjects/network/events.h"

#include <string.h>

#include "base/alloc.h"
#include "events/allowance.h"
#include "events/describe.h"
#include "events/fleeting.h"
#include "subjects/network/endpoint.h"
#include "subjects/network/settings.h"
#include <fnmatch.h>

#define STORES                                                                                     \
    "postgres* mysqld* mariadbd redis* valkey* mongo* memcached 5432 3306 6379 27017 11211"

#define ON_REMOTE                                                                                  \
    "this would reach another machine. Mock the call, or start a server of the test's own"
#define ON_LOCAL                                                                                   \
    "this server runs outside the job. Start a server of the test's own, and check that it got "   \
    "its address"
#define ON_CHANGE                                                                                  \
    "this server runs outside the job, so only GET and HEAD pass. Start one of the job's own"

static const struct operation {
    __u32 detail;
    const char *name;
    const char *words; /* before the endpoint */
} operations[] = {
    {0, "send", "send to"},
    {LG_CONNECTIONS_FULL, "connect", "connection to"},
    {LG_PORT_BOUND, "bind", "bind to"},
    {LG_WEB_HOST, "send", "send to"},
    {LG_WEB_PROXIED, "send", "send to"},
    {LG_WEB_CHANGE, "send", "send to"},
};

/* After the first, `names` are those of the cgroup, the last first. */
static void set_listener(json_object *target, const struct lg_process *process,
                         const struct strlist *names)
{
    json_object *listener = json_set(target, "listener", json_object_new_object());
    AUTO_TEXT struct text cgroup = {0};
    const char *unit = NULL;

    json_set_number(listener, "pid", process->pid);
    json_give_text(listener, "program", xstrndup(process->comm, sizeof(process->comm)));
    for (size_t i = names->count; i > 1; i--) {
        const char *name = names->items[i - 1];

        text_addf(&cgroup, "/%s", name);
        if (ends_with(name, ".service") || ends_with(name, ".scope"))
            unit = name + (*name == '_');
    }
    if (cgroup.length)
        json_set_text(listener, "cgroup", cgroup.data);
    if (unit)
        json_set_text(listener, "unit", unit);
}

/* What the relay has read of the request. */
static void set_request(json_object *target, __u32 detail, const char *text)
{
    if (detail == LG_WEB_PROXIED)
        json_set_text(target, "proxied", text);
    if (detail == LG_WEB_PROXIED || detail == LG_WEB_HOST)
        json_give_text(target, "host", endpoint_host_name(text, &(uint16_t){0}) ?: xstrdup(text));
    else
        json_set_text(target, detail == LG_WEB_CHANGE ? "method" : "database", text);
}

static void set_endpoint(const struct denial *denial)
{
    const struct lg_event *raw = denial->raw;
    const char *text = denial->bytes;
    json_object *target = denial->target;
    AUTO_STRLIST struct strlist texts = {0};
    struct lg_endpoint endpoint;

    if (raw->target_bytes < sizeof(endpoint))
        return;
    memcpy(&endpoint, text, sizeof(endpoint));
    strlist_split(&texts, text + sizeof(endpoint), raw->target_bytes - sizeof(endpoint));
    array_for_each(operation, operations, ARRAY_SIZE(operations))
        if (operation->detail == raw->detail)
            json_set_text(target, "operation", operation->name);
    if (*endpoint.path)
        json_give_text(target, "path", xstrndup(endpoint.path, sizeof(endpoint.path)));
    else
        json_give_text(target, "address", endpoint_address_text(&endpoint.address));
    if (endpoint.port) {
        json_set_number(target, "port", endpoint.port);
        json_set_text(target, "protocol", endpoint.is_datagram ? "udp" : "tcp");
    }
    json_set_bool(target, "local", endpoint.is_local);
    if (endpoint.listener.pid)
        set_listener(target, &endpoint.listener, &texts);
    if (texts.count && *texts.items[0])
        set_request(target, raw->detail, texts.items[0]);
}

const struct event_kind endpoint_kind = {LG_KIND_ENDPOINT, "connect", .set_target = set_endpoint};

static char *endpoint_of(json_object *target)
{
    if (json_get(target, "path"))
        return xstrdup(json_get_text(target, "path"));
    return endpoint_entry(json_get_text(target, "address"), json_get_number(target, "port"));
}

/* HOST:PORT as the client asked for it, or NULL. */
static char *host_of(json_object *target)
{
    if (json_get(target, "proxied"))
        return xstrdup(json_get_text(target, "proxied"));
    return json_get(target, "host")
               ? endpoint_entry(json_get_text(target, "host"), json_get_number(target, "port"))
               : NULL;
}

static bool operation_is(json_object *target, const char *name)
{
    return same_string(json_get_text(target, "operation"), name);
}

void network_describe_endpoint(struct text *text, json_object *target)
{
    json_object *listener = json_get(target, "listener");
    AUTO_FREE char *endpoint = endpoint_of(target);
    AUTO_FREE char *host = host_of(target);

    if (host)
        text_add_printablef(text, " %s %s", host, json_get(target, "proxied") ? "through" : "at");
    text_add_printablef(text, " %s%s", endpoint,
                        same_string(json_get_text(target, "protocol"), "udp") ? " over UDP" : "");
    if (listener)
        text_add_printablef(text, " (%s %s%s%s)", json_get_text(listener, "pid"),
                            json_get_text(listener, "program"),
                            json_get(listener, "unit") ? ", " : "",
                            json_get_text(listener, "unit"));
}

bool network_describe(struct text *text, json_object *event)
{
    json_object *target = json_get(event, "target");

    array_for_each(operation, operations, ARRAY_SIZE(operations))
        if (event_is(event, "connect") && operation_is(target, operation->name)) {
            if (json_get(target, "method"))
                json_fill(text, " {method} to", target);
            else
                text_addf(text, " %s", operation->words);
            network_describe_endpoint(text, target);
            return true;
        }
    return false;
}

static char *allow_entry(json_object *target)
{
    const char *path = json_get_text(target, "path");

    if (json_get(target, "host"))
        return host_of(target);
    /* A path that is too long for the event is there as it was bound, which may be relative. */
    if (*path && !strchr("/@", *path))
        return xasprintf("program:%s", json_get_text(json_get(target, "listener"), "program"));
    if (*path)
        return fleeting_socket_glob(path,
                                    (pid_t)json_get_number(json_get(target, "listener"), "pid"));
    return json_get_bool(target, "local") ? xstrdup(json_get_text(target, "port"))
                                          : endpoint_of(target);
}

static char *reason_for(json_object *event)
{
    json_object *target = json_get(event, "target");

    if (operation_is(target, "connect"))
        return xasprintf("the guard can watch %d open connections of all jobs together, and has no "
                         "room for this one. Close some",
                         LG_CONNECTIONS_MAX);
    if (json_get(target, "method"))
        return xstrdup(ON_CHANGE);
    return xstrdup(json_get_bool(target, "local") && !json_get(target, "host") ? ON_LOCAL
                                                                               : ON_REMOTE);
}

/* connect.allow is no answer: who may talk to a server may not take its place. */
static void advise_on_bind(json_object *event)
{
    json_object *target = json_get(event, "target");
    const char *reason = "a process outside the job listens on this port, and would lose clients. "
                         "Give the test a port of its own, as port 0 does";

    if (same_string(json_get_text(target, "protocol"), "udp"))
        allowance_offer(event, reason, "connect.shared-ports", json_get_text(target, "port"));
    else
        allowance_offer(event, reason, "allow", json_get_text(event, "rule"));
}

static bool reaches_databases(json_object *event)
{
    json_object *target = json_get(event, "target"), *listener = json_get(target, "listener");

    return same_string(json_get_text(event, "rule"), "database") ||
           word_matches(listener ? json_get_text(listener, "program")
                                 : json_get_text(target, "comm"),
                        STORES, FNM_LEADING_DIR) ||
           word_matches(json_get_text(target, "port"), STORES, FNM_LEADING_DIR);
}

static const char *opened_by_endpoint(json_object *event, const char *entry)
{
    if (reaches_databases(event))
        return "every database on this server, for any change or drop";
    if (json_get(json_get(event, "target"), "host"))
        return "this host, for any request";
    if (starts_with(entry, "program:"))
        return "every socket on which a program of this name listens";
    if (!entry[strspn(entry, DIGITS)])
        return "whatever listens on this port of this machine, for any request";
    if (strchr("/@", *entry))
        return "whatever listens under such a name, for any request";
    return connect_allow_setting.opens;
}

void network_offer_endpoint(json_object *event, const char *advice)
{
    AUTO_FREE char *entry = allow_entry(json_get(event, "target"));

    allowance_offer_opening(event, advice, "connect.allow", entry,
                            opened_by_endpoint(event, entry));
}

void network_advise(const struct denial *denial)
{
    if (denial->raw->kind != LG_KIND_ENDPOINT)
        return;

    AUTO_FREE char *reason = reason_for(denial->event);

    if (operation_is(denial->target, "bind"))
        advise_on_bind(denial->event);
    else
        network_offer_endpoint(denial->event, reason);
}

bool network_learn(struct lessons *lessons, json_object *event, const char *who)
{
    bool opens_databases =
        same_string(json_get_text(json_get(event, "allow"), "key"), "connect.allow") &&
        reaches_databases(event);

    if (opens_databases)
        lessons_add_offer(lessons, event, who, "it opens every database on that server");
    return opens_databases;
}

char *network_words(const struct lg_endpoint *endpoint, const struct objection *objection)
{
    AUTO_FREE char *address = endpoint_address_text(&endpoint->address);
    AUTO_FREE char *entry =
        objection->detail == LG_WEB_PROXIED
            ? xstrdup(objection->text)
            : endpoint_entry(objection->detail == LG_WEB_HOST ? objection->text : address,
                             endpoint->port);
    bool is_change = objection->detail == LG_WEB_CHANGE;
    struct text words = {0};

    text_addf(&words, "liveguard: denied %s to %s\n", is_change ? objection->text : "request",
              entry);
    if (objection->rule == LG_RULE_LIVE_SERVICE) {
        text_addf(&words, "rule live-service: %s.\n", is_change ? ON_CHANGE : ON_LOCAL);
    } else {
        text_add(&words, "rule remote: " ON_REMOTE ". The policy would allow it with:  ");
        allowance_add_line(&words, connect_allow_setting.name, entry);
        text_add(&words, "\n");
    }
    return text_take(&words);
}
