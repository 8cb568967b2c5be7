#include "events/advice.h"

#include <string.h>

#include "base/alloc.h"
#include "base/file.h"
#include "events/allowance.h"
#include "events/connect.h"
#include "events/container.h"
#include "events/filter.h"
#include "events/fleeting.h"
#include "events/ground.h"
#include "spec/anchors.h"
#include "stranger_abi.h"
#include "sys/cached.h"

struct denial {
    const struct spec *spec;
    const struct harmless *harmless;
    const struct lg_event *raw;
    json_object *event;
    json_object *target;
};

static char *on_deputy(const struct denial *denial)
{
    const char *server = json_get_text(denial->target, "comm");
    const char *way = starts_with(server, "tmux")         ? "as `tmux -L NAME` does"
                      : strcasecmp(server, "screen") == 0 ? "with a SCREENDIR of its own"
                                                          : NULL;

    return way ? xasprintf(
                     "this server runs outside the job and would act for it. Start a server of "
                     "the test's own, %s. To let it happen: --allow deputy",
                     way)
               : NULL;
}

static char *on_cgroup_control(const struct denial *denial)
{
    const char *outcome = "The move could not be refused, but the process is kept out of the job's "
                          "hands, and is put back";
    bool is_enforced = denial->raw->action == LG_AUDITED && !denial->spec->audit;

    switch (denial->raw->detail) {
    case LG_CGROUP_HAS_STRANGER:
        return xstrdup("this cgroup holds a process that the job has pulled in, and that is not "
                       "the job's. To let it happen: --allow cgroup-control");
    case LG_CGROUP_IS_TRAP:
        return xstrdup("this cgroup is frozen, or a cgroup.kill or cgroup.freeze over it is open, "
                       "so an outsider that was moved in could not be saved. Move processes in "
                       "first. To let it happen: --allow cgroup-control");
    case LG_CGROUP_PULLED:
    case LG_CGROUP_PULLED_INTO_TRAP:
        return xasprintf("process %u is not the job's to move. %s%s. To let it happen: --allow "
                         "cgroup-control",
                         denial->raw->target.pid,
                         is_enforced ? outcome : "Move a child of the test",
                         is_enforced && denial->raw->detail == LG_CGROUP_PULLED_INTO_TRAP
                             ? ". Since a cgroup.kill over it was open, the mover was killed"
                             : "");
    default:
        return NULL;
    }
}

/* --no-checkout drops only the checkout that `run` started in. */
static const char *way_to_drop_checkout(const struct denial *denial)
{
    const struct spec *spec = denial->spec;

    if (!spec->supervised)
        return "`liveguard-bpf unprotect --checkout`, or --allow checkout";
    if (spec->checkouts.count == 1 && strlist_has(&spec->own_checkouts, spec->checkouts.items[0]))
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
    if (in_git_data && !starts_with(json_get_text(json_get(denial->event, "actor"), "comm"), "git"))
        return on_tool_in_git_data(denial, name + !!*name);
    return xasprintf("%s. Run git in a temporary repository, and mind the current directory and "
                     "GIT_DIR. To let it happen: %s%s",
                     in_git_data ? "this would change the git data of a protected checkout"
                                 : "git may not change a file that the job did not make",
                     drop, in_git_data ? "; protect.git-writable opens a part of it" : "");
}

/* Without symlinks or "..", which only the file system could resolve. */
static void add_named_paths(const struct denial *denial, struct strlist *paths)
{
    const struct lg_event *raw = denial->raw;
    AUTO_STRLIST struct strlist argv = {0};

    strlist_split(&argv, (const char *)(raw + 1) + raw->label_bytes, raw->actor_bytes);
    for (size_t i = 1; i + !!(raw->flags & LG_ACTOR_CUT) < argv.count; i++) {
        char *path = argv.items[i] + (starts_with(argv.items[i], "./") ? 2 : 0);

        if (ends_with(path, "/"))
            path[strlen(path) - 1] = '\0';
        if (*path == '/')
            strlist_add(paths, path);
        else if (*path && denial->harmless->directories.count)
            strlist_push(paths, path_join(denial->harmless->directories.items[0], path));
    }
}

/* open() asks to create a name that is not cached before it looks whether the file exists. */
static bool existed(const struct denial *denial)
{
    if (denial->raw->flags & LG_TARGET_EXISTS || denial->raw->detail != LG_OP_CREATE)
        return denial->raw->flags & LG_TARGET_EXISTS;

    struct statx status = cached_status(json_get_text(denial->target, "path"));

    return ground_was_there(&status, event_time(denial->event), denial->raw->action == LG_DENIED);
}

static const char *opened_by_entry(const struct refused_change *change, const char *entry,
                                   mode_t mode)
{
    bool is_own = same_string(entry, change->path);

    if (S_ISDIR(mode) || (!is_own && path_within(change->path, entry)))
        return "everything in that directory, for deletion too";
    if (change->op == LG_OP_MKDIR && ground_is_broad(entry, change->home))
        return "that directory, and all that any program will keep in it";
    if (change->op == LG_OP_MKDIR && path_within(entry, change->path))
        return "that directory and all that will be in it";
    if (S_ISCHR(mode) || S_ISBLK(mode))
        return "that device, for any write";
    return "that file, for deletion too, and lock or temporary files beside it";
}

static void offer_ground(const struct denial *denial)
{
    const struct lg_event *raw = denial->raw;
    struct refused_change change = {
        .path = json_get_text(denial->target, "path"),
        .home = denial->spec->home,
        .op = raw->detail,
        .existed = existed(denial),
        .is_temporary = raw->flags & LG_TARGET_TEMPORARY,
        .program = json_get_text(json_get(denial->event, "actor"), "comm"),
        .pid = (pid_t)raw->actor.pid,
    };

    add_named_paths(denial, &change.named);

    AUTO_FREE char *entry = ground_entry_for(&change);
    AUTO_FREE char *spelt = ground_spelling(entry ?: change.path, change.home);
    AUTO_FREE char *advice = xasprintf("%s. Point %s at a temporary directory",
                                       builtin_rules[LG_RULE_WRITE_OUTSIDE].because,
                                       *spelt == '~' ? "HOME" : "the test");

    strlist_free(&change.named);
    json_set_bool(denial->target, "existed", change.existed);
    if (change.op == LG_OP_MKDIR || change.op == LG_OP_RMDIR)
        json_set_bool(denial->target, "directory", true);
    if (!entry) {
        json_give_text(denial->event, "because",
                       xasprintf("%s. No entry of write.allow would let this pass without opening "
                                 "far more.",
                                 advice));
        return;
    }

    struct statx status = cached_status(entry);

    allowance_offer_opening(denial->event, advice, "write.allow", spelt,
                            opened_by_entry(&change, entry, status.stx_mode));
    json_set_bool(json_get(denial->event, "allow"), "existed",
                  same_string(entry, change.path)
                      ? change.existed
                      : ground_was_there(&status, event_time(denial->event), true));
}

void advice_fit(json_object *event, const struct harmless *harmless, const struct lg_event *raw)
{
    const struct spec *spec = harmless->spec;
    const struct denial denial = {spec, harmless, raw, event, json_get(event, "target")};
    int rule = raw->rule < spec->builtin_rules ? (int)raw->rule : -1;
    AUTO_FREE char *advice = NULL;

    if (rule == LG_RULE_SIGNAL_PROTECTED && raw->kind != LG_KIND_SIGNAL) {
        advice =
            xstrdup("this would act on a protected unit, which no waiver allows. Mock the call, or "
                    "take the unit out of protect.units.");
    } else if (rule == LG_RULE_SERVICE_CONTROL && raw->kind != LG_KIND_EXEC) {
        advice = xstrdup("this would change the host's services or power state. Mock the call, or "
                         "give the test a bus of its own with dbus-run-session. To let it happen: "
                         "--allow service-control");
    } else if (rule == LG_RULE_DEPUTY) {
        advice = on_deputy(&denial);
    } else if (rule == LG_RULE_CGROUP_CONTROL) {
        advice = on_cgroup_control(&denial);
    } else if (rule == LG_RULE_CHECKOUT) {
        advice = on_checkout(&denial);
    } else if (rule == LG_RULE_WRITE_OUTSIDE) {
        offer_ground(&denial);
    } else if (rule == LG_RULE_UNCOMMITTED) {
        AUTO_FREE char *spelt = ground_spelling(json_get_text(denial.target, "path"), spec->home);

        allowance_offer_opening(event, builtin_rules[rule].because, "write.allow", spelt,
                                "that path, for the loss of any work in it");
    } else if (rule == LG_RULE_LIVE_SOCKET) {
        allowance_offer(event, builtin_rules[rule].because, "allow", builtin_rules[rule].id);
    } else if (rule == LG_RULE_KEYRING) {
        allowance_offer(event, builtin_rules[rule].because, "keyring.allow",
                        json_get_text(denial.target, "member"));
    } else if (rule == LG_RULE_CONTAINER) {
        container_advise(event, spec->relay);
    }
    if (advice)
        json_set_text(event, "because", advice);
    if (raw->kind == LG_KIND_ENDPOINT)
        connect_advise(event);
    if (spec->policy_file)
        allowance_name_file(event, spec->policy_file);
}
