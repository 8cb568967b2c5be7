#include "subjects/files/events.h"

#include <string.h>

#include "base/file.h"
#include "events/allowance.h"
#include "events/describe.h"
#include "events/filter.h"
#include "spec/anchoring.h"
#include "subjects/files/entries.h"
#include "sys/cached.h"

static void set_file(const struct denial *denial)
{
    static const char *const operations[] = {
        [LG_OP_WRITE] = "write",       [LG_OP_ATTRIBUTES] = "attributes",
        [LG_OP_TRUNCATE] = "truncate", [LG_OP_TIMES] = "times",
        [LG_OP_CREATE] = "create",     [LG_OP_MKDIR] = "create",
        [LG_OP_SYMLINK] = "create",    [LG_OP_UNLINK] = "delete",
        [LG_OP_RMDIR] = "delete",      [LG_OP_LINK_FROM] = "link",
        [LG_OP_LINK_TO] = "link",      [LG_OP_MOVE_FROM] = "rename",
        [LG_OP_MOVE_TO] = "rename",    [LG_OP_MOVE_TO + 1] = "push",
    };
    const struct anchor *anchor = anchors_find(denial->spec, (int64_t)denial->raw->anchor);

    denial_set_process(denial);
    denial_set_path(denial, "path", anchor ? anchor->path : "…");
    json_set_text(denial->target, "operation",
                  operations[(denial->raw->detail & LG_OP_MASK) % ARRAY_SIZE(operations)]);
}

const struct event_kind file_kind = {LG_KIND_FILE, "file", .set_target = set_file};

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

/* The rule's own words speak of protect.paths, which has no say over these. */
static void advise_on_footing(const struct denial *denial)
{
    const struct anchor *anchor = anchors_find(denial->spec, (int64_t)denial->raw->anchor);

    if (anchor && anchor->flags & LG_ANCHOR_OURS)
        denial_advise(
            denial,
            "the guards, their logs or their copies are kept here, and only liveguard-bpf's own "
            "verbs may change them. `liveguard-bpf detach` ends a guard.");
    else if (anchor && !(anchor->flags & (LG_ANCHOR_PATH | LG_ANCHOR_ABOVE_PATH)))
        denial_advise(denial,
                      "a later run would obey this policy file, so the job may not write it. "
                      "Edit it from outside the job, or let the test use a temporary directory.");
}

void files_advise(const struct denial *denial)
{
    const struct builtin_rule *socket = &builtin_rules[LG_RULE_LIVE_SOCKET];

    if (denial->raw->rule == LG_RULE_WRITE_OUTSIDE)
        offer_ground(denial);
    else if (denial->raw->rule == LG_RULE_PATH)
        advise_on_footing(denial);
    else if (denial->raw->rule == LG_RULE_LIVE_SOCKET)
        allowance_offer(denial->event, socket->because, "allow", socket->id);
}

static const char *words_for_file(const char *operation)
{
    if (word_in(operation, "attributes times"))
        return " change to the {operation} of {path}";
    if (same_string(operation, "push"))
        return " push from {path}";
    return same_string(operation, "write") ? " write to {path}" : " {operation} of {path}";
}

bool files_describe(struct text *text, json_object *event)
{
    json_object *target = json_get(event, "target");

    if (event_is(event, "file"))
        json_fill(text, words_for_file(json_get_text(target, "operation")), target);
    return event_is(event, "file");
}
