/* A test case for each event. Those of denials fail; the others pass, and carry their text. */
#include "base/alloc.h"
#include "events/report_digest.h"

/* Writes `markup`, with each % replaced by the next text. Printable text is all valid in XML. */
static void write_xml(FILE *out, const char *markup, const char *const *texts)
{
    static const char *const entities[256] = {
        ['&'] = "&amp;", ['<'] = "&lt;", ['>'] = "&gt;", ['"'] = "&quot;"};

    for (; *markup; markup++) {
        if (*markup != '%')
            fputc(*markup, out);
        else
            for (const unsigned char *at = (const unsigned char *)*texts++; *at; at++)
                fputs(entities[*at] ?: (char[]){*at, '\0'}, out);
    }
}

/* It passes if `failure` is NULL. */
static void write_case(FILE *out, const char *rule, const char *name, const char *failure,
                       const char *text)
{
    write_xml(out, "    <testcase classname=\"liveguard.%\" name=\"%\" time=\"0\">\n",
              (const char *[]){rule, name});
    if (failure)
        write_xml(out, "      <failure type=\"%\" message=\"%\">%</failure>\n",
                  (const char *[]){rule, failure, text});
    else
        write_xml(out, "      <system-out>%</system-out>\n", &text);
    fputs("    </testcase>\n", out);
}

/* The number keeps the names apart: GitLab shows only one test of a name. */
static void write_entry(FILE *out, const struct digest_entry *entry, size_t number)
{
    AUTO_FREE char *name =
        xasprintf("%s (event %zu)", *entry->scope ? entry->scope : entry->headline, number);
    AUTO_FREE char *message = xasprintf("%s: %s", entry->rule, entry->headline);
    AUTO_FREE char *text = xasprintf("%s %s\n%s", entry->time, entry->headline, entry->details);

    write_case(out, entry->rule, name, entry->is_denial ? message : NULL, text);
}

/* It stands for what has no case of its own, so a report fails whenever the counters say so. */
static void write_totals(FILE *out, const struct digest *digest, const struct summary *summary)
{
    long long unlisted = summary->counts.denied - digest->denials;
    AUTO_FREE char *failure =
        summary->is_partial ? xstrdup("the counters are unknown, so denials may be missing")
        : unlisted > 0      ? xasprintf("%lld more denials are not listed", unlisted)
                            : NULL;
    AUTO_TEXT struct text text = {0};

    summary_describe(&text, summary);
    if (digest->omitted)
        text_addf(&text, "\n%lld more events are not listed", (long long)digest->omitted);
    write_case(out, "summary", failure ? "more denials" : "totals", failure, text.data);
}

void report_write_junit(FILE *out, const struct digest *digest, const struct summary *summary)
{
    bool has_unlisted_denials = summary->is_partial || summary->counts.denied > digest->denials;
    bool has_totals = has_unlisted_denials || digest->omitted || !digest->count;
    AUTO_FREE char *counts =
        xasprintf(" tests=\"%zu\" failures=\"%lld\" errors=\"0\" time=\"0\"",
                  digest->count + has_totals, (long long)digest->denials + has_unlisted_denials);
    AUTO_FREE char *name = printablef("%s", summary->guard);

    fputs("<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n", out);
    fprintf(out, "<testsuites name=\"liveguard\"%s>\n", counts);
    write_xml(out, "  <testsuite name=\"liveguard.%\"", (const char *[]){name});
    fprintf(out, "%s skipped=\"0\">\n", counts);
    for (size_t i = 0; i < digest->count; i++)
        write_entry(out, &digest->entries[i], i + 1);
    if (has_totals)
        write_totals(out, digest, summary);
    fputs("  </testsuite>\n</testsuites>\n", out);
}
