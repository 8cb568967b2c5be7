#include "events/jsonl.h"

#include <string.h>

/* Such characters occur only inside strings, and all are below U+10000. */
void jsonl_add(struct text *text, json_object *value)
{
    const char *line = json_line(value);
    size_t count = strlen(line), copied = 0;

    for (size_t at = 0, length; at < count; at += length) {
        uint32_t character = 0xfffd;

        length = utf8_decode(line + at, count - at, &character);
        if (length && !text_steers_display(line, at, character))
            continue;
        length += length == 0;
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
