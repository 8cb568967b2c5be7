#include "initlint/findings.h"

#include <stdarg.h>
#include <string.h>

#include "base/json.h"

void findings_add(struct findings *findings, struct place place, const char *id, const char *format,
                  ...)
{
    va_list arguments;

    va_start(arguments, format);
    *ARRAY_PUSH(findings->items, findings->count) =
        (struct finding){xstrdup(place.file), place.line, id, xvasprintf(format, arguments)};
    va_end(arguments);
}

static int compare(const void *left, const void *right)
{
    const struct finding *a = left, *b = right;

    if (!same_string(a->file, b->file))
        return strcmp(a->file, b->file);
    if (a->line != b->line)
        return a->line - b->line;
    return same_string(a->id, b->id) ? strcmp(a->message, b->message) : strcmp(a->id, b->id);
}

static void finding_free(struct finding *finding)
{
    free(finding->file);
    free(finding->message);
}

void findings_sort(struct findings *findings)
{
    size_t kept = 0;

    if (findings->count)
        qsort(findings->items, findings->count, sizeof(*findings->items), compare);
    for (size_t i = 0; i < findings->count; i++) {
        if (kept && compare(&findings->items[kept - 1], &findings->items[i]) == 0)
            finding_free(&findings->items[i]);
        else
            findings->items[kept++] = findings->items[i];
    }
    findings->count = kept;
}

static bool is_note(const struct finding *finding)
{
    return same_string(finding->id, FINDING_NOTE);
}

bool findings_any(const struct findings *findings)
{
    array_for_each(finding, findings->items, findings->count)
        if (!is_note(finding))
            return true;
    return false;
}

void findings_print(const struct findings *findings)
{
    array_for_each(finding, findings->items, findings->count) {
        AUTO_FREE char *line = printablef("%s:%d: %s: %s", finding->file, finding->line,
                                          finding->id, finding->message);

        if (is_note(finding))
            notice("%s", line);
        else
            puts(line);
    }
}

void findings_print_json(const struct findings *findings)
{
    AUTO_JSON json_object *report = json_object_new_object();
    json_object *found = json_set(report, "findings", json_object_new_array());
    json_object *notes = json_set(report, "notes", json_object_new_array());

    array_for_each(finding, findings->items, findings->count) {
        json_object *entry = json_push(is_note(finding) ? notes : found, json_object_new_object());

        json_set_text(entry, "file", finding->file);
        json_set_number(entry, "line", finding->line);
        if (!is_note(finding))
            json_set_text(entry, "id", finding->id);
        json_set_text(entry, "message", finding->message);
    }
    puts(json_line(report));
}

void findings_free(struct findings *findings)
{
    for (size_t i = 0; i < findings->count; i++)
        finding_free(&findings->items[i]);
    free(findings->items);
}
