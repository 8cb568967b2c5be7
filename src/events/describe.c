#include "events/describe.h"

#include <string.h>

#include "events/connect.h"
#include "events/container.h"

static void add_field(struct text *text, const char *before, json_object *object, const char *key)
{
    text_add(text, before);
    text_add_printable(text, json_get_text(object, key));
}

static void add_arguments(struct text *text, json_object *process)
{
    if (!json_count(json_get(process, "argv")))
        add_field(text, " ", process, "comm");
    json_for_each(item, json_get(process, "argv")) {
        const char *argument = json_object_get_string(item);
        const char *quote = !*argument || strchr(argument, ' ') ? "'" : "";

        text_addf(text, " %s", quote);
        text_add_printable(text, argument);
        text_add(text, quote);
    }
    if (json_get_bool(process, "truncated"))
        text_add(text, " …");
}

static void add_signal(struct text *text, json_object *target)
{
    const char *cgroup = strrchr(json_get_text(target, "cgroup"), '/');

    add_field(text, " signal ", target, "signal");
    if (json_get_number(target, "pid") == -1) {
        text_add(text, " to every process, by kill(-1)");
        return;
    }
    add_field(text, " to ", target, "pid");
    add_field(text, " (", target, "comm");
    if (cgroup && cgroup[1]) {
        text_add(text, ", ");
        text_add_printable(text, cgroup + 1);
    }
    text_add(text, ")");
}

static void add_socket(struct text *text, json_object *target)
{
    if (json_get(target, "member")) {
        bool is_varlink = strchr(json_get_text(target, "member"), '.');

        add_field(text, is_varlink ? " Varlink call " : " D-Bus call ", target, "member");
        add_field(text, "(", target, "argument");
        add_field(text, ") on ", target, "path");
        return;
    }
    add_field(text, " connection to ", target, "path");
    if (json_get(target, "pid")) {
        add_field(text, " (", target, "pid");
        add_field(text, " ", target, "comm");
        text_add(text, ")");
    }
}

static void add_file(struct text *text, json_object *target)
{
    const char *operation = json_get_text(target, "operation");
    bool is_noun = same_string(operation, "attributes") || same_string(operation, "times");

    add_field(text, is_noun ? " change to the " : " ", target, "operation");
    add_field(text,
              same_string(operation, "write")  ? " to "
              : same_string(operation, "push") ? " from "
                                               : " of ",
              target, "path");
}

static void add_orphan(struct text *text, json_object *target)
{
    add_field(text, " orphan ", target, "pid");
    add_field(text, " (age ", target, "age_seconds");
    text_add(text, " s):");
    add_arguments(text, target);
}

void describe_target(struct text *text, json_object *event)
{
    const char *kind = json_get_text(event, "kind");
    json_object *target = json_get(event, "target");

    if (same_string(kind, "signal")) {
        add_signal(text, target);
    } else if (same_string(kind, "exec")) {
        text_add(text, " exec of");
        add_arguments(text, target);
    } else if (same_string(kind, "file")) {
        add_file(text, target);
    } else if (same_string(kind, "socket")) {
        add_socket(text, target);
    } else if (same_string(kind, "connect")) {
        connect_describe(text, target);
    } else if (same_string(kind, "env")) {
        add_field(text, " exec with the variable ", target, "name");
    } else if (same_string(kind, "pids")) {
        add_field(text, " fork beyond the pids limit of ", target, "limit");
    } else if (json_get(target, "object")) {
        container_describe(text, target);
    } else if (same_string(kind, "orphan")) {
        add_orphan(text, target);
    } else {
        add_field(text, " ", event, "kind");
    }
}

void describe_headline(struct text *text, json_object *event)
{
    if (same_string(json_get_text(event, "kind"), "lost")) {
        add_field(text, "lost ", json_get(event, "target"), "count");
        text_add(text, " events: the ring or the disk was full. The counters are still exact.");
        return;
    }
    add_field(text, "", event, "action");
    describe_target(text, event);
}

void describe_details(struct text *text, json_object *event)
{
    json_object *actor = json_get(event, "actor");

    if (actor) {
        add_field(text, "  by ", actor, "pid");
        add_arguments(text, actor);
        json_for_each(ancestor, json_get(actor, "ancestors")) {
            add_field(text, ancestor_at == 0 ? "   <- " : " <- ", ancestor, "pid");
            add_field(text, " ", ancestor, "comm");
        }
        text_add(text, "\n");
    }
    if (json_get(event, "scope")) {
        add_field(text, "  in ", event, "scope");
        text_add(text, "\n");
    }
    if (json_get(event, "rule")) {
        add_field(text, "  rule ", event, "rule");
        add_field(text, *json_get_text(event, "because") ? ": " : "", event, "because");
        text_add(text, "\n");
    }
}

void describe_print(FILE *out, const char *prefix, json_object *event)
{
    AUTO_TEXT struct text text = {0};

    text_add(&text, prefix);
    describe_headline(&text, event);
    text_add(&text, "\n");
    describe_details(&text, event);
    fputs(text.data, out);
}
