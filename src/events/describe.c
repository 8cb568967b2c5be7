#include "events/describe.h"

#include <string.h>

#include "events/connect.h"
#include "events/container.h"

static void add_arguments(struct text *text, json_object *process)
{
    if (!json_count(json_get(process, "argv")))
        json_fill(text, " {comm}", process);
    json_for_each(item, json_get(process, "argv")) {
        const char *argument = json_object_get_string(item);

        text_add_printablef(text, !*argument || strchr(argument, ' ') ? " '%s'" : " %s", argument);
    }
    if (json_get_bool(process, "truncated"))
        text_add(text, " …");
}

static void add_signal(struct text *text, json_object *target)
{
    const char *cgroup = strrchr(json_get_text(target, "cgroup"), '/') ?: "/";

    if (json_get_number(target, "pid") == -1) {
        json_fill(text, " signal {signal} to every process, by kill(-1)", target);
        return;
    }
    json_fill(text, " signal {signal} to {pid} ({comm}", target);
    text_add_printablef(text, "%s%s)", cgroup[1] ? ", " : "", cgroup + 1);
}

static const char *words_for_socket(json_object *target)
{
    if (strchr(json_get_text(target, "member"), '.'))
        return " Varlink call {member}({argument}) on {path}";
    if (json_get(target, "member"))
        return " D-Bus call {member}({argument}) on {path}";
    return json_get(target, "pid") ? " connection to {path} ({pid} {comm})"
                                   : " connection to {path}";
}

static const char *words_for_file(const char *operation)
{
    if (word_in(operation, "attributes times"))
        return " change to the {operation} of {path}";
    if (same_string(operation, "push"))
        return " push from {path}";
    return same_string(operation, "write") ? " write to {path}" : " {operation} of {path}";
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
        json_fill(text, words_for_file(json_get_text(target, "operation")), target);
    } else if (same_string(kind, "socket") &&
               same_string(json_get_text(event, "rule"), "keyring")) {
        json_fill(text, " request {member} to a keyring or an agent on {path}", target);
    } else if (same_string(kind, "socket")) {
        json_fill(text, words_for_socket(target), target);
    } else if (same_string(kind, "connect")) {
        connect_describe(text, target);
    } else if (same_string(kind, "env")) {
        json_fill(text, " exec with the variable {name}", target);
    } else if (same_string(kind, "pids")) {
        json_fill(text, " fork beyond the pids limit of {limit}", target);
    } else if (json_get(target, "object")) {
        container_describe(text, target);
    } else if (same_string(kind, "orphan")) {
        json_fill(text, " orphan {pid} (age {age_seconds} s):", target);
        add_arguments(text, target);
    } else {
        json_fill(text, " {kind}", event);
    }
}

void describe_headline(struct text *text, json_object *event)
{
    if (same_string(json_get_text(event, "kind"), "lost")) {
        json_fill(
            text,
            "lost {count} events: the ring or the disk was full. The counters are still exact.",
            json_get(event, "target"));
        return;
    }
    if (same_string(json_get_text(event, "action"), "read-only")) {
        json_fill(text, "could open {path} only to read", json_get(event, "target"));
        return;
    }
    json_fill(text, "{action}", event);
    describe_target(text, event);
}

void describe_details(struct text *text, json_object *event)
{
    json_object *actor = json_get(event, "actor");

    if (actor) {
        json_fill(text, "  by {pid}", actor);
        add_arguments(text, actor);
        json_for_each(ancestor, json_get(actor, "ancestors"))
            json_fill(text, ancestor_at == 0 ? "   <- {pid} {comm}" : " <- {pid} {comm}", ancestor);
        text_add(text, "\n");
    }
    if (json_get(event, "scope"))
        json_fill(text, "  in {scope}\n", event);
    if (json_get(event, "rule"))
        json_fill(text,
                  *json_get_text(event, "because") ? "  rule {rule}: {because}\n"
                                                   : "  rule {rule}\n",
                  event);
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
