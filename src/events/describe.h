/* Events in words. All that comes from a process is made printable, and stays on its line. */
#pragma once

#include "base/json.h"
#include "base/text.h"

/* One line, without a newline: "denied signal TERM to 812 (api, api.service)". */
void describe_headline(struct text *text, json_object *event);
/* The part of it that follows the action, with its space. */
void describe_target(struct text *text, json_object *event);
/* The lines that follow it, each indented and ended: who, in which scope, by which rule. */
void describe_details(struct text *text, json_object *event);

/* Prints both in one write, after `prefix`. */
void describe_print(FILE *out, const char *prefix, json_object *event);

/* A space and each argument of a process. */
void describe_arguments(struct text *text, json_object *process);

static inline bool event_is(json_object *event, const char *kind)
{
    return same_string(json_get_text(event, "kind"), kind);
}
