#include "events/redact.h"

#include <ctype.h>
#include <string.h>

#include "base/text.h"

#define SPACE " \t\r\n"
#define QUOTES "'\"`"
#define WORD_ENDS SPACE ";&|"

/* The length of "NAME=" at the start of `text`, or 0. */
static size_t assignment_length(const char *text)
{
    if (!isalpha((unsigned char)*text) && *text != '_')
        return 0;

    size_t length = strspn(text, ALNUM "_");

    /* No shell takes INPUT_API-KEY for a name, but env and CI runners do. */
    if (text[length] == '-' || text[length] == '.')
        length = strspn(text, UPPER_CASE DIGITS "_-.");
    if (length > 0 && text[length] == '+')
        length++;
    return length > 0 && text[length] == '=' ? length + 1 : 0;
}

/* Where a value inside a shell command ends, if `quote` was open before it. */
static const char *skip_value(const char *text, int quote)
{
    for (size_t depth = 0; *text && (quote || depth || !strchr(WORD_ENDS, *text)); text++) {
        if (*text == '\\' && text[1])
            text++;
        else if (quote)
            quote = *text == quote ? 0 : quote;
        else if (strchr(QUOTES, *text))
            quote = (unsigned char)*text;
        else if (strchr("({", *text))
            depth++;
        else if (depth && strchr(")}", *text))
            depth--;
    }
    return text;
}

/* Whether the text before `at` is an option that takes the rest as its value: --env= or -e. */
static bool follows_option(const char *word, const char *at)
{
    if (*word != '-' || at == word)
        return false;
    if (word[1] == '-')
        return strchr(word, '=') == at - 1;
    return at == word + 2 && isalpha((unsigned char)word[1]);
}

char *redact_argument(const char *argument)
{
    AUTO_TEXT struct text text = {0};
    const char *word = argument;

    for (const char *at = argument; *at;) {
        char before = at == argument ? ' ' : at[-1];

        if (strchr(WORD_ENDS QUOTES "(,{", before))
            word = at;

        size_t length = at == word || follows_option(word, at) ? assignment_length(at) : 0;

        if (length == 0) {
            text_add_bytes(&text, at++, 1);
            continue;
        }
        text_add_bytes(&text, at, length);
        text_add(&text, "…");
        /* As a whole argument, all the rest is the value. */
        if (word == argument)
            break;
        at = skip_value(at + length, strchr(QUOTES, before) ? before : 0);
    }
    return text_take(&text);
}
