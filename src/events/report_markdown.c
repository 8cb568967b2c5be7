/*
 * Foreign text appears only as code. Backslashes would stop Markdown's own markup, but not the
 * links, mentions and emoji that a forge makes out of plain text.
 */
#include "events/report_digest.h"

/* Neither a backtick nor a table's bar may end the span. */
static void write_code_span(FILE *out, const char *string)
{
    AUTO_TEXT struct text text = {0};

    text_add_printable(&text, string);
    fputc('`', out);
    for (const char *at = text_string(&text); *at; at++) {
        if (*at == '`' || *at == '|')
            fprintf(out, "\\x%02x", *at);
        else
            fputc(*at, out);
    }
    fputc('`', out);
}

static void write_count(FILE *out, int64_t count, const char *what)
{
    if (count)
        fprintf(out, ", %lld %s", (long long)count, what);
}

static void write_totals(FILE *out, const struct summary *summary)
{
    fputs("## liveguard ", out);
    write_code_span(out, summary->guard);
    fprintf(out,
            summary->is_partial ? "\n\n**An unknown number denied**; the log has %lld"
                                : "\n\n**%lld denied**",
            (long long)summary->counts.denied);
    write_count(out, summary->counts.audited, "audited");
    write_count(out, summary->counts.waived, "waived");
    write_count(out, summary->counts.lost, "lost from the log");
    write_count(out, summary->orphans, summary->orphans == 1 ? "orphan" : "orphans");
    fputs(".\n", out);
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
    for (size_t i = 0; i < digest->count; i++)
        fprintf(out, "\n```text\n%s\n%s  at %s\n```\n", digest->entries[i].headline,
                digest->entries[i].details, digest->entries[i].time);
    if (digest->omitted)
        fprintf(out, "\n%lld more events are not listed. `liveguard-bpf tail` shows the log.\n",
                (long long)digest->omitted);
}
