#include "initlint/probe_use.h"

#include <string.h>

#include "base/alloc.h"
#include "initlint/manifest.h"
#include "initlint/shell.h"

#define ONLY_MENTIONS "echo printf grep : // print name: description:"
#define LABEL_KEYS "name description displayName label title"

static bool script_runs_probe(const char *script, int depth);

/* Lists in other languages leave brackets and commas on a word. */
static bool is_word(const char *word, const char *wanted)
{
    word += strspn(word, "[`");
    return starts_with(word, wanted) && strchr("],`", word[strlen(wanted)]);
}

/* The binary may hide behind a variable, or be mounted under another name. */
static bool may_be_binary(char *const *word)
{
    return strstr(*word, "liveguard") || strchr(*word, '$') ||
           (strchr(*word, '/') && word[1] && is_word(word[1], "init-probe"));
}

static bool command_runs_probe(const struct strlist *words, int depth)
{
    char *const *word = shell_program(words);
    bool saw_binary = false;

    if (*word && word_in(*word + strspn(*word, "@"), ONLY_MENTIONS))
        return false;
    for (word = words->items; word && *word; word++) {
        if (saw_binary && is_word(*word, "init-probe"))
            return !word[1] || !word_in(word[1], "--help -h");
        if (strpbrk(*word, " \n") && depth < SHELL_MAX_DEPTH && script_runs_probe(*word, depth + 1))
            return true;
        saw_binary = (saw_binary || may_be_binary(word)) && !same_string(*word, "help");
    }
    return false;
}

static bool script_runs_probe(const char *script, int depth)
{
    AUTO_STRLIST struct strlist words = {0};

    while (shell_next_command(&script, NULL, &words))
        if (command_runs_probe(&words, depth))
            return true;
    return false;
}

static bool is_switched_off(const struct node *map)
{
    const struct node *condition = manifest_get(map, "if").value;

    return condition && condition->text &&
           (same_string(condition->text, "false") || same_string(condition->text, "${{ false }}"));
}

/* A list of single words is one command. */
static bool list_runs_probe(const struct node *list)
{
    AUTO_STRLIST struct strlist words = {0};

    for (size_t i = 0; i < list->count; i++)
        if (list->items[i]->kind == NODE_SCALAR && !strchr(list->items[i]->text, ' '))
            strlist_add(&words, list->items[i]->text);
    return command_runs_probe(&words, 0);
}

static bool node_runs_probe(const struct node *node)
{
    if (node->kind == NODE_SCALAR)
        return script_runs_probe(node->text, 0);
    if (node->kind == NODE_LIST && list_runs_probe(node))
        return true;
    if (is_switched_off(node))
        return false;
    for (size_t i = 0; i < node->count; i++) {
        const struct node *key = node->kind == NODE_MAP ? node->items[i++] : NULL;

        if (key && key->text && word_in(key->text, LABEL_KEYS))
            continue;
        if (node_runs_probe(node->items[i]))
            return true;
    }
    return false;
}

static bool text_runs_probe(const char *text)
{
    AUTO_FREE char *script = xstrdup(text);

    /* In a list of arguments, a comma parts two words, and the command goes on after it. */
    for (char *at = script; (at = strchr(at, ',')); *at = ' ')
        if (at[1] == '\n')
            at[1] = ' ';
    return script_runs_probe(script, 0);
}

bool probe_use_found(const char *path, const char *text)
{
    struct error ignored;
    struct failure failure = {.error = &ignored};
    bool is_tree = word_in(strrchr(path, '.') ?: "", MANIFEST_ENDINGS);
    AUTO_MANIFEST struct document *manifest = is_tree ? manifest_parse(path, text, &failure) : NULL;

    if (!manifest)
        return text_runs_probe(text);
    for (const struct document *each = manifest; each; each = each->next)
        if (each->root && node_runs_probe(each->root))
            return true;
    return false;
}
