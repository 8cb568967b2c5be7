#include "initlint/source.h"

#include <string.h>
#include <sys/stat.h>

#include "base/alloc.h"
#include "base/file.h"

static void add_character(struct text *text, uint32_t character)
{
    static const unsigned char leads[] = {0x00, 0xc0, 0xe0, 0xf0};
    int following = (character >= 0x80) + (character >= 0x800) + (character >= 0x10000);
    unsigned char bytes[4] = {leads[following] | character >> (6 * following)};

    for (int i = 1; i <= following; i++)
        bytes[i] = 0x80 | (character >> (6 * (following - i)) & 0x3f);
    text_add_bytes(text, bytes, following + 1);
}

/* PowerShell's ">" writes UTF-16, after a byte-order mark. A static binary cannot use iconv. */
static void convert_utf16(struct text *text)
{
    const unsigned char *bytes = (const unsigned char *)text->data;
    bool little_endian = bytes[0] == 0xff;
    struct text converted = {0};
    uint32_t lead = 0;

    for (size_t at = 0; at + 1 < text->length; at += 2) {
        uint32_t unit = bytes[at + little_endian] << 8 | bytes[at + !little_endian];

        if ((unit & 0xfc00) == 0xd800)
            lead = unit & 0x3ff;
        else if ((unit & 0xfc00) == 0xdc00)
            add_character(&converted, 0x10000 + (lead << 10 | (unit & 0x3ff)));
        else
            add_character(&converted, unit);
    }
    text_free(text);
    *text = converted;
}

/* A lone CR ends a line only in a file without LF. Elsewhere, Docker takes it for a blank. */
static void normalize_line_ends(struct text *text)
{
    if (!text->data)
        return;

    bool has_line_feeds = strchr(text->data, '\n');
    char *kept = text->data;

    for (const char *at = text->data; *at; at++) {
        while (*at == '\n' && kept > text->data && kept[-1] == '\r')
            kept--;
        *kept++ = *at == '\r' && !has_line_feeds ? '\n' : *at;
    }
    *kept = '\0';
    text->length = kept - text->data;
}

int source_read(const char *path, struct text *text, struct error *error)
{
    AUTO_TEXT struct text content = {0};
    int code = file_read(path, SOURCE_MAX_BYTES, &content);

    if (code == -EFBIG)
        return error_set(error, code, "%s: the file is larger than the limit of 1 MiB", path);
    if (code < 0)
        return error_set(error, code, "cannot read %s: %s", path, strerror(-code));
    if (starts_with(content.data, "\xff\xfe") || starts_with(content.data, "\xfe\xff"))
        convert_utf16(&content);
    if (strlen(text_string(&content)) != content.length)
        return error_set(error, EINVAL, "%s: the file holds a NUL byte; save it as UTF-8 text",
                         path);
    normalize_line_ends(&content);
    text_add(text, skip_bom(text_string(&content)));
    return 0;
}

int source_read_regular(const char *path, struct text *text, struct error *error)
{
    struct stat status;

    if (stat(path, &status) == 0 && !S_ISREG(status.st_mode))
        return error_set(error, EINVAL, "%s is not a regular file", path);
    return source_read(path, text, error);
}

bool source_same_file(const char *a, const char *b)
{
    struct stat first, second;

    return stat(a, &first) == 0 && stat(b, &second) == 0 && first.st_dev == second.st_dev &&
           first.st_ino == second.st_ino;
}

char *source_resolve(const char *dir, const char *path)
{
    AUTO_FREE char *joined = path_from(dir, path);
    AUTO_FREE const char **kept = xcalloc(strlen(joined) + 1, sizeof(*kept));
    bool is_absolute = *joined == '/';
    AUTO_TEXT struct text resolved = {0};
    size_t count = 0;

    for (char *rest = joined, *name; (name = strsep(&rest, "/"));) {
        bool goes_up = same_string(name, "..");

        if (goes_up && count && !same_string(kept[count - 1], ".."))
            count--;
        else if (*name && !same_string(name, ".") && !(goes_up && is_absolute))
            kept[count++] = name;
    }
    for (size_t i = 0; i < count; i++) {
        text_add(&resolved, i || is_absolute ? "/" : "");
        text_add(&resolved, kept[i]);
    }
    if (count == 0)
        return xstrdup(is_absolute ? "/" : ".");
    return xstrndup(resolved.data, SOURCE_MAX_NAME_BYTES);
}

char *source_dir(const char *path)
{
    return source_resolve(path, "..");
}
