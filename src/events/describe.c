#include "events/describe.h"

#include "subjects/subject.h"
#include <string.h>

void describe_arguments(struct text *text, json_object *process)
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

void describe_target(struct text *text, json_object *event)
{
    json_object *target = json_get(event, "target");

    if (SUBJECTS_ASK(describe, text, event))
        return;
    if (event_is(event, "orphan")) {
        json_fill(text, " orphan {pid} (age {age_seconds} s):", target);
        describe_arguments(text, target);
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
        describe_arguments(text, actor);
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
    else if (json_get(event, "because"))
        json_fill(text, "  {because}\n", event);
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
