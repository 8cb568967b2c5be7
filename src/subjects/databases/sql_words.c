#include "subjects/databases/sql_words.h"

#include <ctype.h>
#include <string.h>

#include "base/text.h"

#define POSTGRES_NAME_MAX 63
#define NAME_BYTES_MAX 256

static bool is_letter(char byte)
{
    return isalnum((unsigned char)byte) || byte == '_' || byte == '$' || byte & 0x80;
}

static bool comes(const struct sql_words *words, const char *text)
{
    size_t length = strlen(text);

    return (size_t)(words->end - words->at) >= length && memcmp(words->at, text, length) == 0;
}

static void skip_block_comment(struct sql_words *words)
{
    for (size_t depth = 0; words->at < words->end;)
        if (comes(words, "/*") && (!depth || !words->dialect.is_mysql)) {
            words->at += 2;
            depth++;
        } else if (comes(words, "*/")) {
            words->at += 2;
            if (!--depth)
                return;
        } else {
            words->at++;
        }
}

static bool starts_line_comment(const struct sql_words *words)
{
    if (!words->dialect.is_mysql)
        return comes(words, "--");
    return *words->at == '#' || (comes(words, "--") && (words->at + 2 == words->end ||
                                                        (unsigned char)words->at[2] <= ' '));
}

/* MySQL runs what stands in a comment that starts with an exclamation mark and a version. */
static void skip_space(struct sql_words *words)
{
    bool is_mysql = words->dialect.is_mysql;

    while (words->at < words->end) {
        if ((unsigned char)*words->at <= ' ') {
            words->at++;
        } else if (is_letter(*words->at)) {
            break;
        } else if (is_mysql && (comes(words, "/*!") || comes(words, "/*M!"))) {
            for (words->at += words->at[2] == 'M' ? 4 : 3;
                 words->at < words->end && isdigit((unsigned char)*words->at);)
                words->at++;
        } else if (comes(words, "/*")) {
            skip_block_comment(words);
        } else if (is_mysql && comes(words, "*/") && !comes(words, "*/*")) {
            words->at += 2;
        } else if (starts_line_comment(words)) {
            while (words->at < words->end && *words->at != '\n' && (is_mysql || *words->at != '\r'))
                words->at++;
        } else {
            return;
        }
    }
}

static void skip_quoted(struct sql_words *words, bool escapes)
{
    char quote = *words->at++;

    while (words->at < words->end) {
        char byte = *words->at++;
        bool has_more = words->at < words->end;

        if (has_more && ((byte == '\\' && escapes) || (byte == quote && *words->at == quote)))
            words->at++;
        else if (byte == quote)
            return;
    }
}

/* Returns false if no $tag$ starts here. */
static bool skip_dollar_quoted(struct sql_words *words)
{
    char *end = words->at + 1;

    while (end < words->end && *end != '$' && is_letter(*end))
        end++;
    if (end == words->end || *end++ != '$' || isdigit((unsigned char)words->at[1]))
        return false;

    char *closing = memmem(end, words->end - end, words->at, end - words->at);

    words->at = closing ? closing + (end - words->at) : words->end;
    return true;
}

static enum sql_word_kind skip_word(struct sql_words *words)
{
    struct sql_dialect dialect = words->dialect;
    char first = *words->at;

    if (first == (dialect.is_mysql ? '`' : '"')) {
        skip_quoted(words, false);
        return SQL_QUOTED_NAME;
    }
    if (first == '\'' || first == '"') {
        skip_quoted(words, dialect.escapes);
        return first == '"' ? SQL_QUOTED_NAME : SQL_STRING;
    }
    if (!dialect.is_mysql && (comes(words, "E'") || comes(words, "e'"))) {
        words->at++;
        skip_quoted(words, true);
        return SQL_STRING;
    }
    if (!dialect.is_mysql && first == '$' && skip_dollar_quoted(words))
        return SQL_STRING;
    words->at++;
    if (!is_letter(first))
        return first == ';' ? SQL_END : SQL_SIGN;
    while (words->at < words->end && is_letter(*words->at))
        words->at++;
    return SQL_WORD;
}

struct sql_word sql_next(struct sql_words *words)
{
    skip_space(words);

    char *start = words->at;
    enum sql_word_kind kind = start == words->end ? SQL_END : skip_word(words);

    return (struct sql_word){kind, start, words->at - start};
}

bool sql_is(struct sql_word word, const char *list)
{
    if (word.kind != SQL_WORD && word.kind != SQL_SIGN)
        return false;
    for (const char *end; *list; list = *end ? end + 1 : end) {
        end = strchrnul(list, ' ');
        if ((size_t)(end - list) == word.length && strncasecmp(list, word.start, word.length) == 0)
            return true;
    }
    return false;
}

char *sql_name(struct sql_dialect dialect, struct sql_word word)
{
    size_t most = dialect.is_mysql ? NAME_BYTES_MAX : POSTGRES_NAME_MAX;
    bool is_quoted = word.kind == SQL_QUOTED_NAME;
    AUTO_TEXT struct text name = {0};

    for (size_t i = is_quoted;
         (is_quoted || word.kind == SQL_WORD) && i + is_quoted < word.length && name.length < most;
         i++) {
        char byte = word.start[i];

        i += is_quoted && byte == *word.start;
        if (!is_quoted && !dialect.is_mysql)
            byte = (char)tolower((unsigned char)byte);
        text_add_bytes(&name, &byte, 1);
    }
    return name.length ? text_take(&name) : NULL;
}
