#include "subjects/commands/words.h"

#include <string.h>

#include "base/alloc.h"
#include "base/text.h"

#define BLANKS " \t\r\n"

static int take_shell_word(const char **at, struct text *word, struct error *error)
{
    char quote = 0;

    for (; **at && (quote || !strchr(BLANKS, **at)); (*at)++) {
        char letter = **at;

        if (quote ? letter == quote : letter == '\'' || letter == '"') {
            quote ^= letter;
            continue;
        }
        if (letter == '\\' && (*at)[1] && (!quote || (quote == '"' && strchr("\"\\$`", (*at)[1]))))
            (*at)++;
        text_add_bytes(word, *at, 1);
    }
    return quote ? error_set(error, EINVAL, "a %c is never closed", quote) : 0;
}

int words_of_command(const char *line, struct strlist *words, struct error *error)
{
    while (*(line += strspn(line, BLANKS))) {
        AUTO_TEXT struct text word = {0};
        int result = take_shell_word(&line, &word, error);

        if (result < 0)
            return result;
        strlist_add(words, text_string(&word));
    }
    return 0;
}

int words_of_subcommand(const char *phrase, struct strlist *globs, bool *last, struct error *error)
{
    AUTO_FREE char *copy = xstrdup(phrase);

    *last = false;
    for (char *rest = copy, *word; (word = strsep(&rest, BLANKS));) {
        if (*word && *last)
            return error_set(error, EINVAL, "\"\" can only end a subcommand");
        if (word[0] == '-' && word[1])
            return error_set(error, EINVAL,
                             "%.100s is an option, not a subcommand; put it in \"args\"", word);
        if (same_string(word, "\"\""))
            *last = true;
        else if (*word)
            strlist_add(globs, word);
    }
    *last |= globs->count == 0;
    return 0;
}

int words_of_program(const char *glob, struct strlist *globs, struct error *error)
{
    if (!*glob || ends_with(glob, "/"))
        return error_set(error, EINVAL, "\"%.200s\" names no program", glob);
    for (size_t end = strlen(glob); end > 0;) {
        const char *slash = memrchr(glob, '/', end);
        size_t start = slash ? slash + 1 - glob : 0;
        AUTO_FREE char *component = xstrndup(glob + start, end - start);

        if (!globs->count || (*component && !same_string(component, ".")))
            strlist_push(globs, TAKE(component));
        end = slash ? start - 1 : 0;
    }
    return 0;
}
