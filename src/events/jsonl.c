#include "events/jsonl.h"

#include <string.h>

#define DELETE 0x7f

static bool needs_escape(const char *line, size_t at, size_t length, uint32_t character)
{
    AUTO_TEXT struct text shown = {0};

    if (character < DELETE)
        return character == '[' && at >= 2 && starts_with(line + at - 2, "##");
    text_add_printable_bytes(&shown, line + at, length);
    return shown.length != length;
}

/* Such characters occur only inside strings, and all are below U+10000. */
void jsonl_add(struct text *text, json_object *value)
{
    const char *line = json_line(value);
    size_t count = strlen(line), copied = 0;

    for (size_t at = 0, length; at < count; at += length) {
        uint32_t character = 0xfffd;

        length = utf8_decode(line + at, count - at, &character);
        length += length == 0;
        if (!needs_escape(line, at, length, character))
            continue;
        text_add_bytes(text, line + copied, at - copied);
        text_addf(text, "\\u%04x", character);
        copied = at + length;
    }
    text_add(text, line + copied);
}

void jsonl_print(FILE *out, json_object *event)
{
    AUTO_TEXT struct text text = {0};

    jsonl_add(&text, event);
    fprintf(out, "%s\n", text.data);
}
