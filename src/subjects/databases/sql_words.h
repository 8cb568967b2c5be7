/* Splits SQL into words, past its comments and strings: "Lexical Structure" in either manual. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

struct sql_dialect {
    bool is_mysql;
    bool escapes; /* a backslash does, in a plain string */
};

enum sql_word_kind {
    SQL_END, /* of the statement */
    SQL_WORD,
    SQL_QUOTED_NAME,
    SQL_STRING,
    SQL_SIGN,
};

struct sql_word {
    enum sql_word_kind kind;
    char *start;
    size_t length;
};

struct sql_words {
    struct sql_dialect dialect;
    char *at;
    char *end;
};

struct sql_word sql_next(struct sql_words *words);
/* Whether it is one of these keywords or signs, in capitals and with spaces between them. */
bool sql_is(struct sql_word word, const char *list);
/* As the server reads it. NULL for what is no name. The caller frees it. */
char *sql_name(struct sql_dialect dialect, struct sql_word word);
