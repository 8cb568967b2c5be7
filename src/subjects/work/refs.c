#include "subjects/work/refs.h"

#include <string.h>

#include "base/file.h"
#include "subjects/work/git_status.h"

#define STAGED "staged "

static bool ask(const char *tree, char *const *argv, struct strlist *lines)
{
    return git_ask(tree, argv, lines, &(struct error){0}) == 0;
}

/* Not json_set_text(), since a name may have any bytes. */
static void add(json_object *refs, char *key, char *command)
{
    json_set(refs, key, json_object_new_string(command));
    free(key);
    free(command);
}

/* A branch that moves has its reflog, so only its name counts. */
static void add_ref(json_object *refs, char *line)
{
    char *object = strsep(&line, " ");
    bool is_branch = line && starts_with(line, "refs/heads/");

    if (!line)
        return;

    AUTO_FREE char *name = shell_word(is_branch ? line + strlen("refs/heads/") : line);

    if (is_branch)
        add(refs, xstrdup(line), xasprintf("git branch %s %s", name, object));
    else
        add(refs, xasprintf("%s %s", line, object),
            xasprintf("git update-ref %s %s", name, object));
}

static void add_stash(json_object *refs, char *line)
{
    char *object = strsep(&line, " ");
    AUTO_FREE char *message = shell_word(line ?: "");

    add(refs, xasprintf("stash %s", object),
        xasprintf("git stash store -m %s %s", message, object));
}

json_object *refs_read(const char *tree)
{
    static char *const of_refs[] = {
        "git",        "for-each-ref", "--format=%(objectname) %(refname)%00",
        "refs/heads", "refs/tags",    "refs/stash",
        NULL};
    static char *const of_stash[] = {"git", "stash", "list", "-z", "--format=%H %gs", NULL};
    AUTO_STRLIST struct strlist lines = {0};
    AUTO_STRLIST struct strlist stashes = {0};
    AUTO_JSON json_object *refs = json_object_new_object();

    if (!ask(tree, of_refs, &lines))
        return NULL;
    strlist_for_each(line, &lines) {
        if (!ends_with(line, " refs/stash"))
            add_ref(refs, line + (*line == '\n'));
        else if (!ask(tree, of_stash, &stashes))
            return NULL;
    }
    strlist_for_each(line, &stashes)
        add_stash(refs, line);
    return TAKE(refs);
}

void refs_add_staged(json_object *refs, const char *staged, const char *inner)
{
    AUTO_FREE char *entry = xasprintf("%s,%s", staged, inner);
    AUTO_FREE char *word = shell_word(entry);

    add(refs, xasprintf(STAGED "%s", entry),
        xasprintf("git update-index --add --cacheinfo %s", word));
}

static bool is_still_staged(const char *tree, const char *key)
{
    AUTO_FREE char *fields = xstrdup(key + strlen(STAGED));
    char *inner = fields, *mode = strsep(&inner, ","), *object = strsep(&inner, ",");
    AUTO_FREE char *start = xasprintf("%s %s ", mode, object ?: "");
    AUTO_STRLIST struct strlist lines = {0};

    return inner &&
           ask(tree, (char *[]){"git", "--literal-pathspecs", "ls-files", "-sz", "--", inner, NULL},
               &lines) &&
           lines.count && starts_with(lines.items[0], start);
}

void refs_find_dropped(const char *tree, const struct journal *journal, json_object *dropped)
{
    AUTO_JSON json_object *now = NULL;

    array_for_each(record, journal->records, journal->count) {
        if (record->type != RECORD_REF)
            continue;
        now = now ?: refs_read(tree) ?: json_object_new_object();
        if (starts_with(record->path, STAGED) ? !is_still_staged(tree, record->path)
                                              : !json_get(now, record->path))
            json_set(dropped, record->path, json_object_new_string(record->note));
    }
}

char *refs_directory(const char *tree)
{
    AUTO_STRLIST struct strlist lines = {0};

    if (!ask(tree, (char *[]){"git", "rev-parse", "--git-common-dir", NULL}, &lines) ||
        !lines.count)
        return NULL;
    lines.items[0][strcspn(lines.items[0], "\n")] = '\0';

    AUTO_FREE char *common = path_from(tree, lines.items[0]);

    return realpath(common, NULL);
}
