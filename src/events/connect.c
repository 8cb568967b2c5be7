#include "events/connect.h"

#include <string.h>

#include "base/alloc.h"
#include "events/allowance.h"
#include "events/fleeting.h"
#include "policy/endpoint.h"
#include "postgres.h"

/* Escaped, so that an entry matches only the one name. */
#define GLOB_SIGNS "*?[\\"

static const struct operation {
    __u32 detail;
    const char *name;
    const char *words; /* before the database, if there is one, or else before the endpoint */
} operations[] = {
    {0, "send", "send to"},
    {LG_CONNECTIONS_FULL, "connect", "connection to"},
    {LG_PORT_BOUND, "bind", "bind to"},
    {LG_DATABASE_OPEN, "open", "opening of the database"},
    {LG_DATABASE_DROP, "drop", "drop of the database"},
    {LG_DATABASE_RENAME, "rename", "rename of the database"},
    {LG_DATABASE_UNREADABLE, "unreadable", "unreadable PostgreSQL session with"},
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

void connect_set_target(json_object *target, const struct lg_event *raw, const char *text)
{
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
        json_set_text(target, "database", texts.items[0]);
}

static char *endpoint_of(json_object *target)
{
    if (json_get(target, "path"))
        return xstrdup(json_get_text(target, "path"));
    return endpoint_entry(json_get_text(target, "address"), json_get_number(target, "port"));
}

static bool operation_is(json_object *target, const char *name)
{
    return same_string(json_get_text(target, "operation"), name);
}

void connect_describe(struct text *text, json_object *target)
{
    json_object *listener = json_get(target, "listener");
    AUTO_FREE char *endpoint = endpoint_of(target);

    for (size_t i = 0; i < ARRAY_SIZE(operations); i++)
        if (operation_is(target, operations[i].name))
            text_addf(text, " %s", operations[i].words);
    if (json_get(target, "database"))
        text_add_printablef(text, " %s at", json_get_text(target, "database"));
    text_add_printablef(text, " %s%s", endpoint,
                        same_string(json_get_text(target, "protocol"), "udp") ? " over UDP" : "");
    if (listener)
        text_add_printablef(text, " (%s %s%s%s)", json_get_text(listener, "pid"),
                            json_get_text(listener, "program"),
                            json_get(listener, "unit") ? ", " : "",
                            json_get_text(listener, "unit"));
}

static char *allow_entry(json_object *target)
{
    const char *path = json_get_text(target, "path");

    if (json_get(target, "database"))
        return with_backslashes(json_get_text(target, "database"), GLOB_SIGNS);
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
    if (operation_is(target, "unreadable"))
        return xstrdup("the guard cannot see which database an encrypted session opens. Use the "
                       "server's Unix socket, or sslmode=disable and gssencmode=disable");
    if (same_string(json_get_text(event, "rule"), "database"))
        return xstrdup(
            "on a server outside the job, only a database with \"test\" as a word in its "
            "name is the job's. Point the test at such a one");
    if (json_get_bool(target, "local"))
        return xstrdup("this server runs outside the job. Start a server of the test's own, and "
                       "check that it got its address");
    return xstrdup("this would reach another machine. Mock the call, or start a server of the "
                   "test's own");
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

void connect_advise(json_object *event)
{
    json_object *target = json_get(event, "target");

    if (operation_is(target, "bind")) {
        advise_on_bind(event);
        return;
    }

    AUTO_FREE char *entry = allow_entry(target);
    AUTO_FREE char *reason = reason_for(event);

    allowance_offer(event, reason,
                    json_get(target, "database") ? "databases.allow" : "connect.allow", entry);
}
