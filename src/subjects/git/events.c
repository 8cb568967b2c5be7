#include "subjects/git/events.h"

#include <string.h>

#include "base/file.h"
#include "events/allowance.h"
#include "events/fleeting.h"
#include "spec/anchoring.h"
#include "subjects/git/settings.h"

/* --no-checkout drops only the checkout that `run` started in. */
static const char *way_to_drop_checkout(const struct denial *denial)
{
    const struct spec *spec = denial->spec;

    if (!spec->supervised)
        return "`liveguard-bpf unprotect --checkout`, or --allow checkout";
    if (VALUES(spec, checkouts)->count == 1 &&
        strlist_has(&spec->own_checkouts, VALUES(spec, checkouts)->items[0]))
        return "--no-checkout";
    return "--no-checkout for the current one, or --allow checkout for all";
}

/* `inner` is the path from the git directory. There, an entry admits no lock file beside it. */
static char *on_tool_in_git_data(const struct denial *denial, const char *inner)
{
    AUTO_FREE char *name = xstrndup(inner, strcspn(inner, "/"));
    struct fleeting found = fleeting_find(name, (pid_t)denial->raw->actor.pid);
    AUTO_FREE char *stem = xstrndup(name, found.stem);
    AUTO_TEXT struct text advice = {0};

    text_addf(&advice,
              "git's data is protected, but the work tree is open to any program but git: this one "
              "may have changed files already, so check `git status`. Give the test a temporary "
              "repository. To let it all happen: %s",
              way_to_drop_checkout(denial));
    if (!*name || found.differs)
        return text_take(&advice);
    text_addf(&advice,
              ". For a tool's own files, to open all of %s in git's directory, add to %s:  "
              "protect: {git-writable: [",
              stem, denial->spec->policy_file ?: ".liveguard.yaml");
    if (name[found.stem]) {
        allowance_add_value(&advice, stem);
        text_add(&advice, ", ");
    }
    allowance_add_value(&advice, name);
    text_add(&advice, "]}");
    return text_take(&advice);
}

static char *on_checkout(const struct denial *denial)
{
    const char *path = json_get_text(denial->target, "path"), *drop = way_to_drop_checkout(denial);
    const struct anchor *anchor = denial->raw->kind == LG_KIND_FILE
                                      ? anchors_find(denial->spec, (int64_t)denial->raw->anchor)
                                      : NULL;
    bool in_git_data = anchor && anchor->flags & LG_ANCHOR_GIT_DATA;
    const char *name =
        in_git_data && starts_with(path, anchor->path) ? path + strlen(anchor->path) : "";

    if (same_string(json_get_text(denial->target, "operation"), "push"))
        return xasprintf(
            "this would change a remote of a protected checkout, and nothing was sent. Use "
            "--dry-run, or a remote that the test made. To let it happen: %s",
            drop);
    if (anchor && !in_git_data && same_string(path, anchor->path))
        return xasprintf(
            "this would move a protected checkout. Work on a copy. To let it happen: %s", drop);
    if (spec_rule_on(denial->spec, LG_RULE_IRREVERSIBLE) && in_git_data &&
        word_matches(name, "/config* /hooks/*", 0))
        return xstrdup(
            "hooks, and settings that name a program, would run later outside the guard. Set other "
            "keys with `git config`. For these, use `git -c KEY=VALUE`, or ask the user.");
    if (in_git_data && !starts_with(json_get_text(json_get(denial->event, "actor"), "comm"), "git"))
        return on_tool_in_git_data(denial, name + !!*name);
    return xasprintf("%s. Run git in a temporary repository, and mind the current directory and "
                     "GIT_DIR. To let it happen: %s%s",
                     in_git_data ? "this would change the git data of a protected checkout"
                                 : "git may not change a file that the job did not make",
                     drop, in_git_data ? "; protect.git-writable opens a part of it" : "");
}

void git_advise(const struct denial *denial)
{
    if (denial->raw->rule == LG_RULE_CHECKOUT)
        json_give_text(denial->event, "because", on_checkout(denial));
}
