#include "subjects/git/front/alias.h"

#include <ctype.h>
#include <string.h>

#include "base/alloc.h"

/* Git refuses a loop, so it does not matter where we stop in one. */
#define DEPTH_MAX 32

/* Spares the commonest commands a question. */
static const char built_in[] =
    "add\nblame\nbranch\ncat-file\ncheckout\nclean\ncommit\nconfig\ndiff\nfetch\ngrep\nlog\n"
    "ls-files\nmerge\npush\nrebase\nremote\nreset\nrestore\nrev-list\nrev-parse\nshow\nstash\n"
    "status\nswitch";

static bool has_line(const char *lines, const char *line)
{
    AUTO_FREE char *all = xasprintf("\n%s\n", lines);
    AUTO_FREE char *one = xasprintf("\n%s\n", line);

    return strstr(all, one);
}

/* As git splits it: at blanks, with both kinds of quotes, and with backslashes outside '...'. */
static void split(const char *text, struct strlist *words)
{
    AUTO_TEXT struct text word = {0};

    for (char quote = 0; *text; text++) {
        if (!quote && isspace((unsigned char)*text)) {
            strlist_add(words, text_string(&word));
            text_free(&word);
            while (isspace((unsigned char)text[1]))
                text++;
        } else if (quote ? *text == quote : *text == '\'' || *text == '"') {
            quote ^= *text;
        } else {
            text += *text == '\\' && quote != '\'' && text[1];
            text_add_bytes(&word, text, 1);
        }
    }
    strlist_add(words, text_string(&word));
}

/* No alias can hide a command. */
static char *meaning_of(const struct git_call *call, const char *name)
{
    if (has_line(built_in, name))
        return NULL;

    AUTO_FREE char *key = xasprintf("alias.%s", name);
    AUTO_FREE char *meaning = git_ask_line(call, WORDS("config", "--get", key));

    if (!meaning || *meaning == '!')
        return NULL;

    AUTO_FREE char *commands = git_ask_line(call, WORDS("--list-cmds=main,others"));

    return commands && !has_line(commands, name) ? TAKE(meaning) : NULL;
}

void alias_expand(struct git_call *call)
{
    for (int depth = 0; depth < DEPTH_MAX && call->command.count; depth++) {
        AUTO_FREE char *name = xstrdup(call->command.items[0]);
        AUTO_FREE char *meaning = meaning_of(call, name);
        AUTO_STRLIST struct strlist words = {0};

        if (!meaning)
            return;
        split(meaning, &words);
        strlist_remove(&call->command, name);
        git_call_prepend(call, words.items);
    }
}
