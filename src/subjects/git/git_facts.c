#include "subjects/git/git_facts.h"

#include <string.h>

#include "base/alloc.h"
#include "base/file.h"
#include "layout.h"
#include "spec/hashes.h"
#include "subjects/git/git_config.h"
#include "subjects/git/git_files.h"
#include "subjects/git/git_words.h"

_Static_assert((int)LG_MARK_GIT_CONFIG == (int)LG_MARKS_OF_GIT, "git's kinds start there");

/* Each branch has settings, and all guards share one table of marks. */
#define FEW_SETTINGS 128

struct repository {
    struct checkout *checkout;
    const struct mounts *mounts;
    const char *tree;
    const char *common;
    __u64 place;
    const struct git_listing *config;
};

static void add_fact(const struct repository *repository, __u32 kind, __u64 hash, __u64 value)
{
    struct checkout *checkout = repository->checkout;

    *ARRAY_PUSH(checkout->facts, checkout->fact_count) = (struct spec_mark){kind, hash, value};
}

static void add_setting(const struct repository *repository, const char *key, const char *value)
{
    add_fact(repository, LG_MARK_GIT_SETTING,
             lg_place_child(repository->place, git_hash(LG_GIT_KEY, key)),
             value ? git_hash(LG_GIT_VALUE, value) : 0);
}

/* Setting a key that has several values would lose the others. */
static void add_settings(const struct repository *repository)
{
    const struct git_config *config = &repository->config->own;

    for (size_t i = 0; i < config->count; i++) {
        const char *key = config->items[i].key, *value = config->items[i].value;

        if (config->count > FEW_SETTINGS && starts_with(key, "branch."))
            continue;
        if (git_config_find(config, key) != &config->items[i] ||
            git_config_find(&(struct git_config){config->items, i}, key))
            value = NULL;

        AUTO_FREE char *remote = git_subsection(key, "remote", "url");

        add_setting(repository, key, value);
        if (remote)
            add_setting(repository, remote, value);
    }
}

/* Whether `url` is what `wanted`, which may be relative to another URL, would resolve to. */
static bool url_follows(const struct git_setting *url, const char *wanted)
{
    const char *tail = wanted;

    while (starts_with(tail, "./") || starts_with(tail, "../"))
        tail = strchr(tail, '/') + 1;
    if (!url || !url->value)
        return true;
    return tail == wanted ? same_string(url->value, wanted) : ends_with(url->value, tail - 1);
}

static int add_sync_state(const struct repository *repository, struct error *error)
{
    struct git_listings *listings = &repository->checkout->listings;
    const struct git_listing *modules, *inner;
    int r = git_config_of_modules(listings, repository->tree, &modules, error);
    bool synced = true;

    for (size_t i = 0; r == 0 && i < modules->own.count; i++) {
        const struct git_setting *wanted = &modules->own.items[i];
        AUTO_FREE char *name = git_subsection(wanted->key, "submodule", "url");

        if (!name || !wanted->value)
            continue;

        AUTO_FREE char *path = xasprintf("%s/modules/%s", repository->common, name);

        r = git_config_of_repository(listings, path, &inner, error);
        synced &=
            url_follows(git_config_find(&repository->config->own, wanted->key), wanted->value) &&
            url_follows(git_config_find(&inner->own, "remote.origin.url"), wanted->value);
    }
    add_fact(repository, LG_MARK_GIT_SYNCED, repository->place, synced);
    return r;
}

static void add_destination(const struct repository *repository, const char *destination)
{
    add_fact(repository, LG_MARK_GIT_REMOTE,
             lg_place_child(repository->place, git_hash(LG_GIT_DESTINATION, destination)), true);
}

/* Where receive-pack would look. What the caller cannot reach, the job cannot push to. */
static void add_local_remote(const struct repository *repository, const char *path)
{
    static const char *const endings[] = {"/.git", "", ".git/.git", ".git"};
    AUTO_FREE char *absolute = path_from(repository->tree, path);

    for (size_t i = 0; i < ARRAY_SIZE(endings); i++) {
        AUTO_FREE char *config = xasprintf("%s%s/config", absolute, endings[i]);
        AUTO_FREE char *real = realpath(config, NULL);
        AUTO_FREE char *directory = real ? path_parent(real) : NULL;

        if (directory) {
            add_fact(repository, LG_MARK_GIT_LOCAL_REMOTE,
                     hash_place(repository->mounts, directory), repository->place);
            strlist_add_once(&repository->checkout->remotes, directory);
            return;
        }
    }
}

static void add_url(const struct repository *repository, const char *url)
{
    const char *path = url + (starts_with(url, "file://") ? strlen("file://") : 0);

    add_destination(repository, url);
    if (path[strcspn(path, ":/")] != ':') {
        add_local_remote(repository, path);
        return;
    }

    /* Servers take a repository's name with or without the ending. */
    AUTO_FREE char *other = ends_with(url, ".git") ? xstrndup(url, strlen(url) - strlen(".git"))
                                                   : xasprintf("%s.git", url);

    add_destination(repository, other);
}

static void add_replaced(const struct repository *repository, const char *url, const char *from,
                         const char *to)
{
    AUTO_FREE char *replaced =
        starts_with(url, from) ? xasprintf("%s%s", to, url + strlen(from)) : NULL;

    if (replaced)
        add_url(repository, replaced);
}

static void add_spellings(const struct repository *repository, const char *url)
{
    add_url(repository, url);
    array_for_each(setting, repository->config->all.items, repository->config->all.count) {
        AUTO_FREE char *base = git_subsection(setting->key, "url", "insteadof")
                                   ?: git_subsection(setting->key, "url", "pushinsteadof");

        if (base && setting->value) {
            add_replaced(repository, url, setting->value, base);
            add_replaced(repository, url, base, setting->value);
        }
    }
}

/* The remote at which this setting forces a plain push, or NULL. */
static char *remote_forced_by(const struct git_setting *setting)
{
    const char *refspec = setting->value ?: "";

    if (git_setting_is_true(setting))
        return git_subsection(setting->key, "remote", "mirror");
    /* A colon alone stands for the branches that both sides have. */
    return refspec[0] == '+' || (refspec[0] == ':' && refspec[1])
               ? git_subsection(setting->key, "remote", "push")
               : NULL;
}

/* A push that names no destination may go to any remote. */
static void add_forced_push(const struct repository *repository, const struct git_setting *setting)
{
    AUTO_FREE char *name = remote_forced_by(setting);

    for (int i = 0; name && i < 2; i++)
        add_fact(repository, LG_MARK_GIT_FORCED,
                 lg_place_child(repository->place, git_hash(LG_GIT_DESTINATION, i ? name : "")),
                 true);
}

static void add_remotes(const struct repository *repository)
{
    array_for_each(setting, repository->config->all.items, repository->config->all.count) {
        AUTO_FREE char *name = git_subsection(setting->key, "remote", "url")
                                   ?: git_subsection(setting->key, "remote", "pushurl");

        if (name && setting->value) {
            add_destination(repository, name);
            add_spellings(repository, setting->value);
        }
        add_forced_push(repository, setting);
    }
    /* A push that names no destination goes to a remote, or fails anyway. */
    add_destination(repository, "");
}

int git_facts_add(struct checkout *checkout, const struct mounts *mounts, const char *tree,
                  const char *common, struct error *error)
{
    struct repository repository = {checkout, mounts, tree, common, hash_place(mounts, common),
                                    NULL};
    AUTO_TEXT struct text text = {0};
    int r = git_read_file(common, "config", &text, error);

    if (r < 0 || !text.data)
        return r;
    r = git_config_of_repository(&checkout->listings, common, &repository.config, error);
    if (r < 0)
        return r;
    add_fact(&repository, LG_MARK_GIT_CONFIG, repository.place, text.length + 1);
    add_settings(&repository);
    add_remotes(&repository);
    return add_sync_state(&repository, error);
}
