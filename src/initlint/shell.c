#include "initlint/shell.h"

#include <string.h>

#define BLANKS " \t\r\v\f"
#define SEPARATORS "\n;&|()"

struct lexer {
    const char *at;
    const struct variables *variables;
    char escape;
    const char *word_ends;
};

/* The output of $(...) is unknown. A reader that expands nothing gets the commands inside. */
static void read_command_substitution(struct lexer *lexer, struct text *word)
{
    const char *start = lexer->at + 2, *end = start;

    for (size_t open = 1; *end; end++) {
        open += *end == '(';
        if (*end == ')' && --open == 0)
            break;
    }
    if (!lexer->variables) {
        text_add(word, "$ ");
        text_add_bytes(word, start, end - start);
    }
    lexer->at = end + (*end != '\0');
}

static void read_piece(struct lexer *lexer, struct text *word)
{
    if (lexer->at[0] == lexer->escape && lexer->at[1]) {
        if (lexer->at[1] != '\n')
            text_add_bytes(word, lexer->at + 1, 1);
        lexer->at += 2;
    } else if (lexer->at[0] == '$' && lexer->at[1] == '(') {
        read_command_substitution(lexer, word);
    } else if (lexer->at[0] == '$' && lexer->variables) {
        lexer->at = variables_substitute(lexer->variables, lexer->at, word, 0);
    } else {
        text_add_bytes(word, lexer->at++, 1);
    }
}

static void read_quoted(struct lexer *lexer, struct text *word)
{
    char quote = *lexer->at++;

    while (*lexer->at && *lexer->at != quote) {
        if (quote == '"')
            read_piece(lexer, word);
        else
            text_add_bytes(word, lexer->at++, 1);
    }
    lexer->at += *lexer->at != '\0';
}

static void read_word(struct lexer *lexer, struct strlist *words)
{
    struct text word = {0};

    while (!strchr(lexer->word_ends, *lexer->at)) {
        if (*lexer->at == '"' || *lexer->at == '\'')
            read_quoted(lexer, &word);
        else
            read_piece(lexer, &word);
    }
    strlist_push(words, text_take(&word));
}

static bool read_redirection(struct lexer *lexer, struct strlist *words)
{
    const char *sign = lexer->at + strspn(lexer->at, DIGITS);

    if (*sign != '<' && *sign != '>')
        return false;
    strlist_add(words, *sign == '<' ? "<" : ">");
    lexer->at = sign + strspn(sign, "<>&|");
    return true;
}

bool shell_next_command(const char **script, const struct variables *variables,
                        struct strlist *words)
{
    struct lexer lexer = {*script, variables, '\\', BLANKS SEPARATORS "<>"};

    strlist_free(words);
    while (*lexer.at && !(words->count && strchr(SEPARATORS, *lexer.at))) {
        if (strchr(BLANKS SEPARATORS, *lexer.at))
            lexer.at++;
        else if (lexer.at[0] == '\\' && lexer.at[1] == '\n')
            lexer.at += 2;
        else if (*lexer.at == '#')
            lexer.at += strcspn(lexer.at, "\n");
        else if (!read_redirection(&lexer, words))
            read_word(&lexer, words);
    }
    *script = lexer.at;
    return words->count > 0;
}

void shell_split(const char *text, char escape, const struct variables *variables,
                 struct strlist *words)
{
    struct lexer lexer = {text, variables, escape, BLANKS "\n"};

    while (*(lexer.at += strspn(lexer.at, lexer.word_ends)))
        read_word(&lexer, words);
}

char *const *shell_program(const struct strlist *words)
{
    static char *const nothing[] = {NULL};
    char *const *word = words->count ? words->items : nothing;

    while (*word && (variables_is_assignment(*word) || **word == '-' ||
                     word_in(*word, "if then elif else while until do ! { time sudo env export")))
        word++;
    return word;
}

bool shell_is_shell(const char *program)
{
    return word_in(basename(program), "sh bash dash ash ksh zsh");
}
