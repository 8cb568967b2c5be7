#include "events/summary.h"
#include "base/error.h"

#define LARGE_TEMP (10 << 20)

void summary_free(struct summary *summary)
{
    free(summary->guard);
    json_cleanup(&summary->by_rule);
}

void summary_add_event(struct summary *summary, json_object *event)
{
    const char *kind = json_get_text(event, "kind"), *action = json_get_text(event, "action");

    if (same_string(kind, "orphan")) {
        summary->orphans++;
    } else if (same_string(kind, "lost")) {
        summary->counts.lost += json_get_number(event, "count");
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
             summary->memory_max || summary->temp_bytes >= LARGE_TEMP);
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

void summary_print(const struct summary *summary)
{
    AUTO_TEXT struct text text = {0};

    summary_describe(&text, summary);
    notice("summary of %s: %s", summary->guard, text.data);
}
