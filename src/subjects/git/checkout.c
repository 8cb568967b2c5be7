#include "subjects/git/checkout.h"

#include "base/file.h"
#include "subjects/git/git_facts.h"
#include "subjects/git/git_files.h"

static void add_once(struct strlist *list, const char *path)
{
    if (path && !strlist_has(list, path))
        strlist_add(list, path);
}

static int add_submodules(struct checkout *checkout, const char *tree, struct error *error)
{
    const struct git_listing *modules;
    int r = git_config_of_modules(&checkout->listings, tree, &modules, error);

    for (size_t i = 0; r == 0 && i < modules->own.count; i++) {
        const struct git_setting *setting = &modules->own.items[i];
        AUTO_FREE char *submodule = NULL;

        if (setting->value && ends_with(setting->key, ".path"))
            r = git_resolve(tree, setting->value, &submodule, error);
        if (submodule && path_within(submodule, tree))
            add_once(&checkout->trees, submodule);
    }
    return r;
}

static int add_linked_worktrees(struct checkout *checkout, const char *common, struct error *error)
{
    AUTO_FREE char *worktrees = path_join(common, "worktrees");
    AUTO_STRLIST struct strlist names = {0};
    int r = git_list_directory(worktrees, &names, error);

    for (size_t i = 0; r == 0 && i < names.count; i++) {
        AUTO_FREE char *directory = path_join(worktrees, names.items[i]);
        AUTO_FREE char *dot_git = NULL;

        r = git_follow_pointer(directory, "gitdir", "", &dot_git, error);

        AUTO_FREE char *tree = dot_git ? path_parent(dot_git) : NULL;

        add_once(&checkout->trees, tree);
    }
    return r;
}

static int add_main_worktree(struct checkout *checkout, const char *common, struct error *error)
{
    const struct git_listing *config;
    AUTO_FREE char *tree = NULL;
    int r = git_config_of_repository(&checkout->listings, common, &config, error);
    const struct git_setting *bare = git_config_find(&config->own, "core.bare");
    const struct git_setting *named = git_config_find(&config->own, "core.worktree");

    if (r < 0 || git_setting_is_true(bare))
        return r;
    if (named && named->value)
        r = git_resolve(common, named->value, &tree, error);
    else if (ends_with(common, "/.git"))
        tree = path_parent(common);
    add_once(&checkout->trees, tree);
    return r;
}

static void add_git_data(struct checkout *checkout, const char *tree, const char *path)
{
    add_once(&checkout->git_data, path);
    if (path_within(tree, checkout->trees.items[0]))
        add_once(&checkout->own_data, path);
}

static int survey_repository(struct checkout *checkout, const struct mounts *mounts,
                             const char *tree, const char *directory, struct error *error)
{
    AUTO_FREE char *common = NULL;
    int r = git_follow_pointer(directory, "commondir", "", &common, error);

    add_git_data(checkout, tree, directory);
    add_git_data(checkout, tree, common);
    if (r < 0 || strlist_has(&checkout->repositories, common ?: directory))
        return r;
    strlist_add(&checkout->repositories, common ?: directory);
    if (common)
        r = add_main_worktree(checkout, common, error);
    if (r == 0)
        r = add_linked_worktrees(checkout, common ?: directory, error);
    return r < 0 ? r : git_facts_add(checkout, mounts, tree, common ?: directory, error);
}

static int survey_tree(struct checkout *checkout, const struct mounts *mounts, const char *tree,
                       struct error *error)
{
    AUTO_FREE char *dot_git = path_join(tree, ".git");
    AUTO_FREE char *directory = NULL;
    int r = git_follow_pointer(tree, ".git", "gitdir: ", &directory, error);

    add_git_data(checkout, tree, dot_git);
    if (r == 0 && !directory)
        r = git_resolve(tree, ".git", &directory, error);
    if (r == 0)
        r = add_submodules(checkout, tree, error);
    return r < 0 || !directory ? r : survey_repository(checkout, mounts, tree, directory, error);
}

int checkout_survey(const char *root, struct checkout *checkout, struct error *error)
{
    AUTO_MOUNTS struct mounts mounts = {0};
    int r = mounts_read(&mounts, error);

    strlist_add(&checkout->trees, root);
    for (size_t i = 0; r == 0 && i < checkout->trees.count; i++)
        r = survey_tree(checkout, &mounts, checkout->trees.items[i], error);
    return r;
}

void checkout_free(struct checkout *checkout)
{
    strlist_free(&checkout->trees);
    strlist_free(&checkout->git_data);
    strlist_free(&checkout->own_data);
    strlist_free(&checkout->repositories);
    strlist_free(&checkout->remotes);
    free(checkout->facts);
    git_listings_free(&checkout->listings);
}
