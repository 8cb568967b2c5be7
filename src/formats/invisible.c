#include "formats/invisible.h"

#include <string.h>

#include "base/alloc.h"
#include "base/text.h"

#define BYTE_ORDER_MARK 0xfeff
#define REPLACEMENT 0xfffd

/* The first range that holds a character names it. */
static const struct {
    uint32_t first, last;
    const char *name;
} ranges[] = {
    {0x09, 0x09, "a tab"},
    {0x0c, 0x0c, "a form feed"},
    {0x01, 0x08, "a control character"},
    {0x0b, 0x0b, "a vertical tab"},
    {0x0e, 0x1f, "a control character"},
    {0x85, 0x85, "a next-line character"},
    {0x7f, 0x9f, "a control character"},
    {0xa0, 0xa0, "a no-break space"},
    {0xad, 0xad, "a soft hyphen"},
    {0x061c, 0x061c, "a direction mark"},
    {0x1680, 0x1680, "an Ogham space"},
    {0x180e, 0x180e, "a zero-width space"},
    {0x2002, 0x2002, "an en space"},
    {0x2003, 0x2003, "an em space"},
    {0x2007, 0x2007, "a figure space"},
    {0x2009, 0x2009, "a thin space"},
    {0x2000, 0x200a, "a typographic space"},
    {0x200b, 0x200b, "a zero-width space"},
    {0x200c, 0x200c, "a zero-width non-joiner"},
    {0x200d, 0x200d, "a zero-width joiner"},
    {0x200e, 0x200f, "a direction mark"},
    {0x2028, 0x2028, "a line separator"},
    {0x2029, 0x2029, "a paragraph separator"},
    {0x202a, 0x202e, "a direction mark"},
    {0x202f, 0x202f, "a narrow no-break space"},
    {0x205f, 0x205f, "a typographic space"},
    {0x2060, 0x2060, "a word joiner"},
    {0x2061, 0x2064, "an invisible operator"},
    {0x2066, 0x2069, "a direction mark"},
    {0x3000, 0x3000, "an ideographic space"},
    {BYTE_ORDER_MARK, BYTE_ORDER_MARK, "a byte-order mark"},
};

static const char *name_of(uint32_t character)
{
    for (size_t i = 0; i < ARRAY_SIZE(ranges); i++)
        if (character >= ranges[i].first && character <= ranges[i].last)
            return ranges[i].name;
    return NULL;
}

char *invisible_name(uint32_t character)
{
    return xasprintf("%s (U+%04X)", name_of(character) ?: "a character", character);
}

/* Returns how many bytes it takes. Half of a surrogate pair is as good as the whole here. */
static size_t decode(const char *bytes, size_t count, enum file_encoding encoding,
                     uint32_t *character)
{
    const uint8_t *unit = (const uint8_t *)bytes;
    size_t length = encoding == FILE_UTF8 ? utf8_decode(bytes, count, character) : 0;

    if (length)
        return length;
    *character = REPLACEMENT;
    if (encoding == FILE_UTF8 || count < 2)
        return 1;
    *character = encoding == FILE_UTF16_LE ? unit[0] | unit[1] << 8 : unit[0] << 8 | unit[1];
    return count >= 4 && *character >> 10 == 0xd800 >> 10 ? 4 : 2;
}

static uint32_t find_in(const char *text, bool only_slips)
{
    const char *end = text + strlen(text);
    bool is_path = strchr(text, '/');

    for (const char *at = text, *next; at < end; at = next) {
        uint32_t character;

        next = at + decode(at, end - at, FILE_UTF8, &character);
        if (name_of(character) && (!only_slips || at == text || next == end ||
                                   (!is_path && (uint8_t)(at[-1] | *next) < 0x80)))
            return character;
    }
    return 0;
}

uint32_t invisible_in(const char *text)
{
    return find_in(text, false);
}

uint32_t invisible_slip_in(const char *text)
{
    return find_in(text, true);
}

/* Follows the quotes and the comment of one line, in which any character may stand. */
struct line_state {
    uint32_t previous;
    uint32_t closer;
};

static void advance(struct line_state *state, uint32_t character)
{
    uint32_t previous = state->previous;
    bool starts_word = previous < 0x80 && strchr(" \t\r\n[{,:", (int)previous);

    if (character == '\n' || character == '\r' || (character == state->closer && previous != '\\'))
        state->closer = 0;
    else if (!state->closer && starts_word && (character == '"' || character == '\''))
        state->closer = character;
    else if (!state->closer && starts_word && character == '#')
        state->closer = '\n';
    state->previous = character;
}

struct invisible invisible_find_cause(const struct invisible_search *search)
{
    struct invisible here = {.line = 1}, cause = {0};
    struct line_state state = {0};
    size_t place = 0;

    for (size_t at = 0; at < search->count;) {
        bool is_first = at == 0;

        at += decode(search->bytes + at, search->count - at, search->encoding, &here.character);
        if (is_first && here.character == BYTE_ORDER_MARK)
            continue;
        here.column++;
        /* YAML takes a tab in most places, and stops right at one that it does not take. */
        if (place == search->problem && name_of(here.character))
            return cause.line == here.line ? cause : here;
        if (name_of(here.character) && here.character != '\t' && !state.closer &&
            place >= search->understood && cause.line != here.line)
            cause = here;
        if (here.character == '\n' || here.character == '\r') {
            if (place >= search->problem)
                break;
            here.line += here.character == '\r' || state.previous != '\r';
            here.column = 0;
        }
        advance(&state, here.character);
        place++;
    }
    return cause;
}
