#include "subjects/git/git_config.h"

#include <string.h>
#include <sys/stat.h>

#include "base/alloc.h"
#include "base/file.h"
#include "subjects/git/git_run.h"

#define LIST "config", "-z", "--list", "--show-scope", "--show-origin"

/* Each setting takes three lines. */
enum {
    SCOPE,
    ORIGIN,
    KEY_AND_VALUE,
    LINES_OF_SETTING
};

typedef int lister(const char *directory, const char *file, uid_t user, struct strlist *lines,
                   struct error *error);

/* As an include, git reads it even where it takes the repository for none, or for too new a one. */
static int list_repository(const char *common, const char *file, uid_t user, struct strlist *lines,
                           struct error *error)
{
    AUTO_FREE char *include = xasprintf("include.path=%s", file);

    return git_run(
        &(struct git_call){common, ".", user, (char *[]){"git", "-c", include, LIST, NULL}}, lines,
        error);
}

/* While a merge has left its markers in the file, the last commit's version stands in. */
static int list_modules(const char *tree, const char *file, uid_t user, struct strlist *lines,
                        struct error *error)
{
    char *const of_file[] = {"git", LIST, "--no-includes", "--file", (char *)file, NULL};
    char *const of_commit[] = {"git", LIST, "--no-includes", "--blob", "HEAD:.gitmodules", NULL};
    int r = git_run(&(struct git_call){tree, "/dev/null", user, of_file}, lines, error);

    if (r == -EIO &&
        git_run(&(struct git_call){tree, ".git", user, of_commit}, lines, &(struct error){0}) == 0)
        return 0;
    return r;
}

static void add_setting(struct git_config *config, const char *line)
{
    const char *end = strchrnul(line, '\n');

    *ARRAY_PUSH(config->items, config->count) =
        (struct git_setting){xstrndup(line, end - line), *end ? xstrdup(end + 1) : NULL};
}

static void add_settings(struct git_listing *listing, const struct strlist *lines)
{
    AUTO_FREE char *own = xasprintf("file:%s", listing->file);

    for (size_t i = 0; i + LINES_OF_SETTING <= lines->count; i += LINES_OF_SETTING) {
        char **line = lines->items + i;

        /* The include repeats those. */
        if (same_string(line[SCOPE], "local"))
            continue;
        if (same_string(line[ORIGIN], own) || starts_with(line[ORIGIN], "blob:"))
            add_setting(&listing->own, line[KEY_AND_VALUE]);
        add_setting(&listing->all, line[KEY_AND_VALUE]);
    }
}

static int fill(struct git_listings *listings, struct git_listing *listing, const char *directory,
                lister *list, struct error *error)
{
    AUTO_STRLIST struct strlist lines = {0};
    struct stat status;

    if (stat(listing->file, &status) < 0 && (errno == ENOENT || errno == ENOTDIR))
        return 0;
    /* By its errno, the caller knows what to leave to root. */
    if (eaccess(listing->file, R_OK) < 0)
        return error_errno(error, "cannot read %s", listing->file);
    if (!S_ISREG(status.st_mode) || listings->lacks_git)
        return 0;

    /* A listing runs nothing that the file names, so any user may make it. Root never does. */
    int r = list(directory, listing->file, geteuid() ?: status.st_uid, &lines, error);

    listings->lacks_git = r == -ENOENT;
    if (listings->lacks_git)
        notice("warning: git is not on PATH, so the guard knows neither the remotes nor the "
               "submodules of %s",
               directory);
    else if (r < 0)
        return error_prefix(error, r, "git cannot read %s: ", listing->file);
    add_settings(listing, &lines);
    return 0;
}

static int find_or_list(struct git_listings *listings, const char *directory, const char *name,
                        lister *list, const struct git_listing **listing, struct error *error)
{
    AUTO_FREE char *file = path_join(directory, name);

    for (*listing = listings->first; *listing; *listing = (*listing)->next)
        if (same_string((*listing)->file, file))
            return 0;

    struct git_listing *added = xcalloc(1, sizeof(*added));

    *added = (struct git_listing){.next = listings->first, .file = TAKE(file)};
    *listing = listings->first = added;
    return fill(listings, added, directory, list, error);
}

int git_config_of_repository(struct git_listings *listings, const char *common,
                             const struct git_listing **listing, struct error *error)
{
    return find_or_list(listings, common, "config", list_repository, listing, error);
}

int git_config_of_modules(struct git_listings *listings, const char *tree,
                          const struct git_listing **listing, struct error *error)
{
    return find_or_list(listings, tree, ".gitmodules", list_modules, listing, error);
}

static void config_free(struct git_config *config)
{
    array_for_each(setting, config->items, config->count) {
        free(setting->key);
        free(setting->value);
    }
    free(config->items);
}

void git_listings_free(struct git_listings *listings)
{
    while (listings->first) {
        AUTO_FREE struct git_listing *listing = listings->first;

        listings->first = listing->next;
        free(listing->file);
        config_free(&listing->own);
        config_free(&listing->all);
    }
}

const struct git_setting *git_config_find(const struct git_config *config, const char *key)
{
    for (size_t i = config->count; i-- > 0;)
        if (same_string(config->items[i].key, key))
            return &config->items[i];
    return NULL;
}

char *git_subsection(const char *key, const char *section, const char *name)
{
    const char *first = strchr(key, '.'), *last = strrchr(key, '.');

    if (first == last || first != key + strlen(section) || !starts_with(key, section) ||
        !same_string(last + 1, name))
        return NULL;
    return xstrndup(first + 1, last - first - 1);
}

bool git_setting_is_true(const struct git_setting *setting)
{
    if (!setting || !setting->value)
        return setting != NULL;
    return !strcasecmp(setting->value, "true") || !strcasecmp(setting->value, "yes") ||
           !strcasecmp(setting->value, "on") || strtol(setting->value, NULL, 0) != 0;
}
