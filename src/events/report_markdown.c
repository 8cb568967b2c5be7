/*
 * Foreign text appears only as code. Backslashes would stop Markdown's own markup, but not the
 * links, mentions and emoji that a forge makes out of plain text.
 */
#include "events/report_digest.h"

/* Neither a backtick nor a table's bar may end the span. */
static void write_code_span(FILE *out, const char *string)
{
    AUTO_FREE char *printable = printablef("%s", string);

    fputc('`', out);
    for (const char *at = printable; *at; at++)
        fprintf(out, *at == '`' || *at == '|' ? "\\x%02x" : "%c", *at);
    fputc('`', out);
}

static void write_totals(FILE *out, const struct summary *summary)
{
    AUTO_TEXT struct text others = {0};

    fputs("## liveguard ", out);
    write_code_span(out, summary->guard);
    fprintf(out,
            summary->is_partial ? "\n\n**An unknown number denied**; the log has %ld"
                                : "\n\n**%ld denied**",
            summary->counts.denied);
    if (summary->counts.audited)
        fprintf(out, ", %ld audited", summary->counts.audited);
    summary_add_others(&others, summary);
    fprintf(out, "%s.\n", text_string(&others));
}

static void write_rules(FILE *out, json_object *by_rule)
{
    if (!by_rule)
        return;
    fputs("\n| Rule | Events |\n|---|--:|\n", out);
    json_object_object_foreach(by_rule, rule, count) {
        fputs("| ", out);
        write_code_span(out, rule);
        fprintf(out, " | %s |\n", json_object_get_string(count));
    }
}

void report_write_markdown(FILE *out, const struct digest *digest, const struct summary *summary)
{
    write_totals(out, summary);
    write_rules(out, summary->by_rule);
    /* Only a line of nothing but backticks ends a block, and each of these has words of ours. */
    array_for_each(entry, digest->entries, digest->count)
        fprintf(out, "\n```text\n%s\n%s  at %s\n```\n", entry->headline, entry->details,
                entry->time);
    if (digest->omitted)
        fprintf(out, "\n%lld more events are not listed. `liveguard-bpf tail` shows the log.\n",
                (long long)digest->omitted);
}
