#include "spec/checkout.h"

#include <string.h>
#include <sys/stat.h>

#include "base/alloc.h"
#include "base/file.h"

#define GIT_FILE_LIMIT (4 << 20)
#define BLANKS " \t\r"

static int read_git_file(const char *directory, const char *name, struct text *content)
{
    AUTO_FREE char *path = path_join(directory, name);
    struct stat status;

    if (stat(path, &status) < 0 || !S_ISREG(status.st_mode))
        return -ENOENT;
    return file_read(path, GIT_FILE_LIMIT, content);
}

static char *resolve_from(const char *directory, const char *path)
{
    AUTO_FREE char *joined = *path == '/' ? xstrdup(path) : path_join(directory, path);

    return realpath(joined, NULL);
}

/* Follows a file whose one line is `prefix` and a path: gitrepository-layout(5). */
static char *follow_pointer(const char *directory, const char *name, const char *prefix)
{
    AUTO_TEXT struct text content = {0};

    if (read_git_file(directory, name, &content) < 0 || !starts_with(content.data, prefix))
        return NULL;
    content.data[strcspn(content.data, "\r\n")] = '\0';
    return resolve_from(directory, content.data + strlen(prefix));
}

static char *git_directory(const char *tree)
{
    char *elsewhere = follow_pointer(tree, ".git", "gitdir: ");

    return elsewhere ? elsewhere : resolve_from(tree, ".git");
}

static void add_once(struct strlist *list, const char *path)
{
    if (path && !strlist_has(list, path))
        strlist_add(list, path);
}

/* A value of git-config(1): quotes and backslashes go, and so does a comment. */
static char *config_value(const char *text)
{
    AUTO_TEXT struct text value = {0};
    size_t kept = 0;
    bool quoted = false;

    for (text += strspn(text, BLANKS); *text && (quoted || !strchr("#;", *text)); text++) {
        if (*text == '"') {
            quoted = !quoted;
            continue;
        }
        text += *text == '\\' && text[1];
        text_add_bytes(&value, text, 1);
        if (quoted || !strchr(BLANKS, *text))
            kept = value.length;
    }
    return xstrndup(text_string(&value), kept);
}

static void add_inner_tree(struct checkout *checkout, const char *tree)
{
    if (tree && path_within(tree, checkout->trees.items[0]))
        add_once(&checkout->trees, tree);
}

static void add_submodules(struct checkout *checkout, const char *tree)
{
    AUTO_TEXT struct text content = {0};

    if (read_git_file(tree, ".gitmodules", &content) < 0)
        return;
    for (char *rest = content.data, *line; (line = strsep(&rest, "\n"));) {
        line += strspn(line, BLANKS);
        if (strncasecmp(line, "path", strlen("path")) != 0)
            continue;
        line += strlen("path");
        line += strspn(line, BLANKS);
        if (*line != '=')
            continue;

        AUTO_FREE char *path = config_value(line + 1);
        AUTO_FREE char *submodule = resolve_from(tree, path);

        add_inner_tree(checkout, submodule);
    }
}

static void add_worktrees(struct checkout *checkout, const char *common)
{
    AUTO_FREE char *worktrees = path_join(common, "worktrees");
    AUTO_STRLIST struct strlist names = {0};

    file_list(worktrees, &names);
    strlist_for_each(name, &names) {
        AUTO_FREE char *directory = path_join(worktrees, name);
        AUTO_FREE char *dot_git = follow_pointer(directory, "gitdir", "");
        AUTO_FREE char *tree = dot_git ? path_parent(dot_git) : NULL;

        add_inner_tree(checkout, tree);
    }
}

static void survey_tree(struct checkout *checkout, const char *tree)
{
    AUTO_FREE char *dot_git = path_join(tree, ".git");
    AUTO_FREE char *directory = git_directory(tree);
    AUTO_FREE char *common = directory ? follow_pointer(directory, "commondir", "") : NULL;

    add_once(&checkout->git_data, dot_git);
    add_once(&checkout->git_data, directory);
    add_once(&checkout->git_data, common);
    add_submodules(checkout, tree);
    if (directory)
        add_worktrees(checkout, common ? common : directory);
}

void checkout_survey(const char *root, struct checkout *checkout)
{
    strlist_add(&checkout->trees, root);
    for (size_t i = 0; i < checkout->trees.count; i++)
        survey_tree(checkout, checkout->trees.items[i]);
}

void checkout_free(struct checkout *checkout)
{
    strlist_free(&checkout->trees);
    strlist_free(&checkout->git_data);
}
