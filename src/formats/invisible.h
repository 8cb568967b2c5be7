/* Characters that look like a space or like nothing, and that YAML takes for something else. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct invisible {
    uint32_t character; /* 0 for none */
    unsigned line;
    unsigned column;
};

/* Words one, as in "a no-break space (U+00A0)". The caller frees it. */
char *invisible_name(uint32_t character);

/* The first one in the text of a scalar, or 0. */
uint32_t invisible_in(const char *text);
/* The first that can hardly be meant: at either end, or amid ASCII that is no path. Or 0. */
uint32_t invisible_slip_in(const char *text);

enum file_encoding {
    FILE_UTF8,
    FILE_UTF16_LE,
    FILE_UTF16_BE,
};

/* Where a parser gave up. Its place counts characters from 0, without a byte-order mark. */
struct invisible_search {
    const char *bytes;
    size_t count;
    enum file_encoding encoding;
    size_t understood; /* all before this place was well formed */
    size_t problem;
};

/* The one that is the likely cause, if any. */
struct invisible invisible_find_cause(const struct invisible_search *search);
