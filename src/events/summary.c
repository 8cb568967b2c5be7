#include "events/summary.h"
#include <string.h>

#include "base/error.h"
#include "events/describe.h"

#define LARGE_TEMP (10 << 20)
#define CHANGES_SHOWN 100

void summary_free(struct summary *summary)
{
    free(summary->guard);
    json_cleanup(&summary->by_rule);
    json_cleanup(&summary->noted);
    json_cleanup(&summary->changes);
}

void summary_add_event(struct summary *summary, json_object *event)
{
    const char *kind = json_get_text(event, "kind"), *action = json_get_text(event, "action");

    if (same_string(kind, "orphan")) {
        summary->orphans++;
    } else if (same_string(kind, "lost")) {
        summary->counts.lost += json_get_number(event, "count");
    } else if (same_string(action, "noted")) {
        summary->noted = summary->noted ?: json_object_new_object();
        json_set(summary->noted, json_get_text(json_get(event, "target"), "path"),
                 json_object_get(event));
    } else if (same_string(action, "waived")) {
        summary->counts.waived++;
    } else if (!same_string(action, "read-only") && !json_get_bool(event, "unlogged")) {
        summary->counts.denied += same_string(action, "denied");
        summary->counts.audited += same_string(action, "audited");
        json_tally(&summary->by_rule, json_get_text(event, "rule"));
    }
    if (same_string(kind, "pids"))
        summary->pids_limit = json_get_number(json_get(event, "target"), "limit");
}

bool summary_is_clean(const struct summary *summary)
{
    return !(summary->counts.denied || summary->counts.audited || summary->counts.waived ||
             summary->counts.lost || summary->orphans || summary->is_partial ||
             json_count(summary->changes) || summary->memory_max ||
             summary->temp_bytes >= LARGE_TEMP);
}

static void add_rules(struct text *text, json_object *by_rule)
{
    const char *separator = " (";

    if (!by_rule)
        return;
    json_object_object_foreach(by_rule, rule, count) {
        text_add_printablef(text, "%s%s %s", separator, rule, json_object_get_string(count));
        separator = ", ";
    }
    text_add(text, ")");
}

void summary_add_others(struct text *text, const struct summary *summary)
{
    if (summary->counts.waived)
        text_addf(text, ", %ld waived", summary->counts.waived);
    if (summary->counts.lost)
        text_addf(text, ", %ld lost from the log", summary->counts.lost);
    if (summary->orphans)
        text_addf(text, ", %ld orphan%s", summary->orphans, summary->orphans == 1 ? "" : "s");
}

void summary_describe(struct text *text, const struct summary *summary)
{
    const struct counters *counts = &summary->counts;

    if (summary->is_partial)
        text_addf(text, "an unknown number denied; the log has %ld",
                  counts->denied + counts->audited);
    else if (counts->audited && counts->denied)
        text_addf(text, "%ld denied and %ld audited", counts->denied, counts->audited);
    else if (counts->audited)
        text_addf(text, "%ld audited", counts->audited);
    else
        text_addf(text, "%ld denied", counts->denied);
    add_rules(text, summary->by_rule);
    summary_add_others(text, summary);
    if (json_count(summary->changes))
        text_addf(text, "; the job changed %zu file%s that git does not have",
                  json_count(summary->changes), json_count(summary->changes) == 1 ? "" : "s");
    if (summary->pids_limit)
        text_addf(text, "; the pids limit of %ld was hit (--pids-max)", summary->pids_limit);
    if (summary->memory_max) {
        text_add(text, "; the memory limit of ");
        text_add_size(text, summary->memory_max);
        text_addf(text, " was hit (--memory-max), and the kernel killed %ld of the job's processes",
                  summary->oom_kills);
    }
    if (summary->temp_bytes >= LARGE_TEMP) {
        text_add(text, "; ");
        text_add_size(text, summary->temp_bytes);
        text_add(text, " of temporary files were left, and are removed");
    }
}

/* A directory that is moved takes its files along, under one event. */
static json_object *event_behind(const struct summary *summary, const char *path)
{
    AUTO_FREE char *at = xstrdup(path);

    for (char *slash; !json_get(summary->noted, at) && (slash = strrchr(at, '/'));)
        *slash = '\0';
    return json_get(summary->noted, at);
}

static void print_changes(const struct summary *summary)
{
    size_t count = json_count(summary->changes);
    AUTO_TEXT struct text text = {0};

    for (size_t i = 0; i < count && i < CHANGES_SHOWN; i++) {
        json_object *change = json_item(summary->changes, i);
        json_object *event = event_behind(summary, json_get_text(change, "path"));

        json_fill(&text, "  {how} {path}", change);
        if (event) {
            json_fill(&text, ", by {pid}", json_get(event, "actor"));
            describe_arguments(&text, json_get(event, "actor"));
        }
        json_fill(&text, json_get(event, "scope") ? ", in {scope}\n" : "\n", event);
    }
    if (count > CHANGES_SHOWN)
        text_addf(&text, "  and %zu more\n", count - CHANGES_SHOWN);
    if (count)
        json_fill(&text, "  {way_back}\n", json_item(summary->changes, 0));
    fputs(text_string(&text), stderr);
}

void summary_print(const struct summary *summary)
{
    AUTO_TEXT struct text text = {0};

    summary_describe(&text, summary);
    notice("summary of %s: %s", summary->guard, text.data);
    print_changes(summary);
}
