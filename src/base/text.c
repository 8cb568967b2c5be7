#include "base/text.h"

#include <ctype.h>
#include <fnmatch.h>
#include <string.h>

void text_free(struct text *text)
{
    free(text->data);
    *text = (struct text){0};
}

const char *text_string(const struct text *text)
{
    return text->data ? text->data : "";
}

char *text_take(struct text *text)
{
    char *string = text->data ? text->data : xstrdup("");

    *text = (struct text){0};
    return string;
}

void text_consume(struct text *text, size_t count)
{
    if (count == 0)
        return;
    text->length -= count;
    memmove(text->data, text->data + count, text->length + 1);
}

void text_add_bytes(struct text *text, const void *bytes, size_t count)
{
    if (!text->data || text->length + count >= text->capacity) {
        text->capacity = (text->length + count) * 3 / 2 + 64;
        text->data = xreallocarray(text->data, text->capacity, 1);
    }
    if (count)
        memcpy(text->data + text->length, bytes, count);
    text->length += count;
    text->data[text->length] = '\0';
}

void text_add(struct text *text, const char *string)
{
    text_add_bytes(text, string, strlen(string));
}

void text_push(struct text *text, char *string)
{
    text_add(text, string);
    free(string);
}

size_t utf8_decode(const char *bytes, size_t count, uint32_t *character)
{
    static const uint32_t smallest[] = {0, 0, 0x80, 0x800, 0x10000};
    unsigned char lead = bytes[0];
    size_t length = lead >= 0xf0 ? 4 : lead >= 0xe0 ? 3 : 2;
    uint32_t value = lead & (0xff >> (length + 1));

    if (lead < 0x80) {
        *character = lead;
        return 1;
    }
    if (lead < 0xc0 || lead > 0xf4 || length > count)
        return 0;
    for (size_t i = 1; i < length; i++) {
        if ((bytes[i] & 0xc0) != 0x80)
            return 0;
        value = value << 6 | (bytes[i] & 0x3f);
    }
    if (value < smallest[length] || value > 0x10ffff || (value >= 0xd800 && value <= 0xdfff))
        return 0;
    *character = value;
    return length;
}

bool text_steers_display(const char *bytes, size_t at, uint32_t c)
{
    return c < 0x20 || (c >= 0x7f && c <= 0x9f) || c == 0x61c || c == 0x200e || c == 0x200f ||
           (c >= 0x2028 && c <= 0x202e) || (c >= 0x2066 && c <= 0x2069) || c == 0xfffe ||
           c == 0xffff || (c == '[' && at >= 2 && memcmp(bytes + at - 2, "##", 2) == 0);
}

static void add_escaped(struct text *text, const char *bytes, size_t count, bool printable)
{
    for (size_t at = 0, length; at < count; at += length) {
        uint32_t character = 0;

        length = utf8_decode(bytes + at, count - at, &character);
        if (length == 0 || (printable && text_steers_display(bytes, at, character))) {
            text_addf(text, "\\x%02x", (unsigned char)bytes[at]);
            length = 1;
        } else {
            text_add_bytes(text, bytes + at, length);
        }
    }
}

void text_add_printable_bytes(struct text *text, const char *bytes, size_t count)
{
    add_escaped(text, bytes, count, true);
}

void text_add_printable(struct text *text, const char *string)
{
    add_escaped(text, string, strlen(string), true);
}

char *printablef(const char *format, ...)
{
    struct text text = {0};
    va_list arguments;

    va_start(arguments, format);
    AUTO_FREE char *string = xvasprintf(format, arguments);
    va_end(arguments);
    text_add_printable(&text, string);
    return text_take(&text);
}

void text_add_utf8(struct text *text, const char *bytes, size_t count)
{
    add_escaped(text, bytes, count, false);
}

char *with_backslashes(const char *string, const char *special)
{
    struct text text = {0};

    for (; *string; string++)
        text_addf(&text, "%s%c", strchr(special, *string) ? "\\" : "", *string);
    return text_take(&text);
}

bool starts_with(const char *string, const char *prefix)
{
    return strncmp(string, prefix, strlen(prefix)) == 0;
}

bool ends_with(const char *string, const char *suffix)
{
    size_t length = strlen(string), wanted = strlen(suffix);

    return length >= wanted && same_string(string + length - wanted, suffix);
}

bool same_string(const char *a, const char *b)
{
    return strcmp(a, b) == 0;
}

const char *skip_bom(const char *string)
{
    return starts_with(string, "\xef\xbb\xbf") ? string + 3 : string;
}

bool word_in(const char *word, const char *list)
{
    size_t wanted = strlen(word);

    for (size_t length; *list; list += length + (list[length] != '\0')) {
        length = strcspn(list, " ");
        if (length == wanted && memcmp(list, word, length) == 0)
            return true;
    }
    return false;
}

bool word_matches(const char *word, const char *globs, int flags)
{
    AUTO_FREE char *copy = xstrdup(globs);

    for (char *rest = copy, *glob; (glob = strsep(&rest, " "));)
        if (fnmatch(glob, word, flags) == 0)
            return true;
    return false;
}

int parse_number(const char *string, uint64_t max, uint64_t *number)
{
    if (!*string || string[strspn(string, DIGITS)])
        return -EINVAL;
    errno = 0;
    *number = strtoull(string, NULL, 10);
    return errno || *number > max ? -ERANGE : 0;
}

static const char size_units[] = "KMGT";

int parse_size(const char *string, int64_t *bytes)
{
    char *end;
    double number = strtod(string, &end);
    bool is_decimal = end > string && end == string + strspn(string, DIGITS ".");

    end += *end == ' ';

    const char *unit = *end ? strchr(size_units, toupper((unsigned char)*end++)) : NULL;

    if (!is_decimal || !unit ||
        (*end && strcasecmp(end, "b") != 0 && strcasecmp(end, "i") != 0 &&
         strcasecmp(end, "ib") != 0))
        return -EINVAL;
    number *= (double)(1LL << 10 * (unit - size_units + 1));
    if (number >= (double)(1LL << 62))
        return -ERANGE;
    *bytes = (int64_t)number;
    return 0;
}

void text_add_size(struct text *text, int64_t bytes)
{
    double number = (double)bytes / 1024;
    const char *unit = size_units;

    for (; number >= 1024 && unit[1]; unit++)
        number /= 1024;
    text_addf(text, "%.4g %ciB", number, *unit);
}

/* Bytes that are no plain text are spelt as bash and zsh read them, so that printing keeps them. */
char *shell_word(const char *string)
{
    AUTO_FREE char *printable = printablef("%s", string);
    AUTO_TEXT struct text word = {0};
    bool is_plain = same_string(printable, string);

    if (*string && !string[strspn(string, ALNUM "%+,-./:@_")])
        return xstrdup(string);
    text_add(&word, is_plain ? "'" : "$'");
    for (const unsigned char *at = (const unsigned char *)string; *at; at++) {
        if (!is_plain && (*at < ' ' || *at > '~' || strchr("'\\#:", *at)))
            text_addf(&word, "\\x%02x", *at);
        else if (*at == '\'')
            text_add(&word, "'\\''");
        else
            text_add_bytes(&word, at, 1);
    }
    text_add(&word, "'");
    return text_take(&word);
}
