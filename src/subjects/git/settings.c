#include "subjects/git/settings.h"

#include <string.h>
#include <sys/stat.h>

#include "base/file.h"
#include "policy/layer.h"
#include "policy/paths.h"
#include "subjects/files/files.h"
#include "subjects/git/git_words.h"

static int set_no_checkout(const struct policy_layer *layer, const char *text, struct strlist *list,
                           struct error *error)
{
    (void)error;
    strlist_add(list, text);
    if (same_string(text, "false"))
        layer->policy->rules[LG_RULE_CHECKOUT].state = RULE_ON;
    return 0;
}

static int add_checkout(const struct policy_layer *layer, const char *text, struct strlist *list,
                        struct error *error)
{
    AUTO_FREE char *path = NULL;
    AUTO_FREE char *root = NULL;
    struct stat status;
    int result = policy_path(text, layer->dir, layer->owner->home, &path, error);

    if (result < 0)
        return result;
    if (stat(path, &status) < 0)
        return error_errno(error, "cannot protect the checkout %s", path);
    result = policy_checkout_root(path, &root, error);
    if (result < 0)
        return result;
    if (!root || !S_ISDIR(status.st_mode))
        return error_set(error, ENOENT, "%s is not a directory in a git checkout", path);
    strlist_push(list, TAKE(path));
    return 0;
}

static int add_git_writable(const struct policy_layer *layer, const char *text,
                            struct strlist *list, struct error *error)
{
    AUTO_FREE char *framed = xasprintf("/%s/", text);
    AUTO_FREE char *path = NULL;
    int result = policy_path(framed, NULL, NULL, &path, error);

    (void)layer;
    if (result < 0)
        return result;
    if (text[0] == '/' || strstr(framed, "/../") || same_string(path, "/") ||
        starts_with(framed, "/.git/"))
        return error_set(error, EINVAL,
                         "expected a path relative to the git directory, such as lfs, not "
                         "\"%.200s\"",
                         text);
    strlist_add(list, path + 1);
    return 0;
}

void checkout_adopt(struct spec *spec, const char *root)
{
    strlist_add_once(&spec->own_checkouts, root);
    strlist_add_once(VALUES(spec, ground), root);
}

static int amend_checkout(struct spec *spec, bool protects, const char *path, struct error *error)
{
    AUTO_FREE char *root = NULL;
    bool is_listed = !protects && strlist_has(VALUES(spec, checkouts), path);
    int r = is_listed ? 0 : policy_checkout_root(path, &root, error);

    if (r < 0)
        return r;
    if (!protects) {
        const char *name = root ? root : path;

        if (!spec->supervised) {
            strlist_remove(&spec->own_checkouts, name);
            strlist_remove(VALUES(spec, ground), name);
        }
        return strlist_remove(VALUES(spec, checkouts), name) ? 0 : spec_lacks(spec, name, error);
    }
    if (!root)
        return error_set(error, ENOENT, "%s is not in a git checkout", path);
    strlist_add_once(VALUES(spec, checkouts), root);
    if (!spec->supervised)
        checkout_adopt(spec, root);
    return spec_turn_on(spec, LG_RULE_CHECKOUT, error);
}

static int still_holds(const struct spec *spec, const struct mounts *mounts, const char *root,
                       struct error *error)
{
    AUTO_SPEC struct spec now = {0};
    struct anchoring anchors = {&now, mounts, .error = error};
    AUTO_FREE char *dot_git = path_join(root, ".git");
    AUTO_FREE char *real = anchoring_resolve(&anchors, root, 0);

    if (real) {
        anchoring_add(&anchors, real, LG_ANCHOR_WORK_TREE);
        anchoring_add(&anchors, dot_git, LG_ANCHOR_GIT_DATA);
    }
    return anchoring_still_holds(&anchors, spec, 0);
}

const struct setting no_checkout_setting = {
    .name = "no-checkout",
    .form = SETTING_BOOL,
    .help = "Leave the checkout of the current directory unprotected.",
    .fallback = "true",
    .flag = {"no-checkout", NULL, "leave the checkout of the current directory unprotected"},
    .add = set_no_checkout,
};

const struct setting checkouts_setting = {
    .name = "protect.checkouts",
    .help = "Git checkouts that the job may not change.",
    .flag = {"protect-checkout", "DIR", "refuse git's changes to the checkout that holds DIR"},
    .add = add_checkout,
    .turns_on = RULE_BIT(CHECKOUT),
    .status = "protected.checkouts",
    .title = "protected checkouts",
    .still_holds = still_holds,
    .amend = amend_checkout,
};

const struct setting git_writable_setting = {
    .name = "protect.git-writable",
    .help = "Paths in a protected git directory that stay writable.",
    .add = add_git_writable,
};

static int check_key(const char *key, struct error *error)
{
    if (!word_matches(key, "[a-zA-Z]*.?*", 0) || strchr(key, '='))
        return error_set(error, EINVAL,
                         "expected a key of git's config, such as core.editor, filter.*.clean or "
                         "pager.*, not \"%.200s\"",
                         key);
    return 0;
}

static __u64 hash_key(const char *key)
{
    AUTO_FREE char *plain = xstrndup(key, strlen(key) - ends_with(key, ".*"));

    return (__u32)git_hash(LG_GIT_SHAPE, plain);
}

const struct setting git_programs_setting = {
    .name = "protect.git-programs",
    .help = "The keys of git's config that name a program, which an agent may not change.",
    .check = check_key,
    .mark = LG_MARK_GIT_PROGRAM_KEY,
    .hash = hash_key,
};
