#include "policy/glob.h"

#include <ctype.h>
#include <string.h>

#include "base/alloc.h"
#include "base/text.h"

static const struct {
    const char *name;
    int (*has)(int);
} classes[] = {
    {"[:alnum:]", isalnum}, {"[:alpha:]", isalpha}, {"[:blank:]", isblank},
    {"[:cntrl:]", iscntrl}, {"[:digit:]", isdigit}, {"[:graph:]", isgraph},
    {"[:lower:]", islower}, {"[:print:]", isprint}, {"[:punct:]", ispunct},
    {"[:space:]", isspace}, {"[:upper:]", isupper}, {"[:xdigit:]", isxdigit},
};

static void add_byte(struct byte_set *set, uint8_t byte)
{
    set->bits[byte / 64] |= 1ULL << (byte % 64);
}

/* The ASCII letters lie in one word of the set, the two cases 32 bits apart. */
static void add_other_case(struct byte_set *set)
{
    const uint64_t upper = ((1ULL << 26) - 1) << ('A' % 64);
    uint64_t letters = (set->bits[1] | set->bits[1] >> 32) & upper;

    set->bits[1] |= letters | letters << 32;
}

/* Takes one byte, which a backslash may quote. */
static int take_byte(const char **at, struct error *error)
{
    if (**at == '\\' && !*++*at)
        return error_set(error, EINVAL, "it ends with a backslash; write \\\\ to match one");
    return (uint8_t) * (*at)++;
}

/* Collating symbols and equivalence classes open like classes, and are refused as unknown ones. */
static bool opens_class(const char *at)
{
    return at[0] == '[' && at[1] && strchr(":.=", at[1]);
}

static int take_class(const char **at, struct byte_set *set, struct error *error)
{
    for (size_t i = 0; i < ARRAY_SIZE(classes); i++) {
        if (!starts_with(*at, classes[i].name))
            continue;
        for (int byte = 1; byte < 128; byte++)
            if (classes[i].has(byte))
                add_byte(set, byte);
        *at += strlen(classes[i].name);
        return 0;
    }
    return error_set(error, EINVAL, "it has an unknown character class");
}

static int take_range(const char **at, struct byte_set *set, struct error *error)
{
    int first = take_byte(at, error);
    int last = first;

    if (first >= 0 && (*at)[0] == '-' && (*at)[1] && (*at)[1] != ']') {
        if (opens_class(++*at))
            return error_set(error, EINVAL, "a range cannot end with a class");
        last = take_byte(at, error);
    }
    if (last < 0)
        return last;
    if (first > 127 || last > 127)
        return error_set(error, EINVAL, "brackets match one byte, so they take only ASCII");
    if (first > last)
        return error_set(error, EINVAL, "the range %c-%c runs backwards", first, last);
    for (int byte = first; byte <= last; byte++)
        add_byte(set, byte);
    return 0;
}

static int take_brackets(const char **at, struct glob_token *token, struct error *error)
{
    (*at)++;
    if (**at == '!' || **at == '^') {
        token->kind = GLOB_NONE_OF;
        (*at)++;
    }
    do {
        int result;

        if (!**at)
            return error_set(error, EINVAL, "a [ is never closed; write \\[ to match one");
        result = opens_class(*at) ? take_class(at, &token->bytes, error)
                                  : take_range(at, &token->bytes, error);
        if (result < 0)
            return result;
    } while (**at != ']');
    (*at)++;
    return 0;
}

static int take_token(const char **at, struct glob_token *token, struct error *error)
{
    int byte;

    switch (**at) {
    case '*':
        token->kind = GLOB_STAR;
        *at += strspn(*at, "*");
        return 0;
    case '?':
        token->kind = GLOB_NONE_OF;
        (*at)++;
        return 0;
    case '[':
        return take_brackets(at, token, error);
    default:
        byte = take_byte(at, error);
        if (byte < 0)
            return byte;
        add_byte(&token->bytes, byte);
        return 0;
    }
}

int glob_add_word(struct glob *glob, const char *text, bool ignore_case, struct error *error)
{
    size_t length = strlen(text);

    if (length > GLOB_LENGTH_MAX)
        return error_set(error, E2BIG, "a glob is longer than the limit of %d bytes",
                         GLOB_LENGTH_MAX);
    glob->tokens = xreallocarray(glob->tokens, glob->count + length + 1, sizeof(*glob->tokens));
    for (const char *at = text; *at;) {
        struct glob_token token = {.kind = GLOB_ONE_OF};

        if (take_token(&at, &token, error) < 0)
            return error_prefix(error, EINVAL, "bad glob \"%.200s\": ", text);
        if (ignore_case)
            add_other_case(&token.bytes);
        glob->tokens[glob->count++] = token;
    }
    glob->tokens[glob->count++] = (struct glob_token){.kind = GLOB_END};
    return 0;
}

void glob_trim_star(struct glob *glob)
{
    if (glob->count > 2 && glob->tokens[glob->count - 2].kind == GLOB_STAR &&
        glob->tokens[glob->count - 3].kind != GLOB_END)
        glob->count -= 2;
}

void glob_free(struct glob *glob)
{
    free(glob->tokens);
    *glob = (struct glob){0};
}

int glob_check(const char *text, struct error *error)
{
    AUTO_GLOB struct glob glob = {0};

    return glob_add_word(&glob, text, false, error);
}
