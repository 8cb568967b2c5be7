#include "subjects/git/git_undo.h"

#include <string.h>

#include "base/alloc.h"
#include "base/text.h"
#include "subjects/git/undo.h"

enum state {
    END,
    START = LG_UNDO_FIRST_STATE,
    APPLY,
    BRANCH,
    CHECKOUT,
    CHECKOUT_NAME_SEEN,
    CHECKOUT_NEW_BRANCH,
    CHECKOUT_NO_PATHS,
    CLEAN,
    CLEAN_IGNORED,
    CAN_BE_ABORTED,
    FETCH,
    HARMS_IF_FORCED,
    PUSH,
    PUSH_FORCED,
    REFLOG,
    REMOTE,
    REMOTE_ADD,
    RESET,
    RESTORE,
    SAFE_UNLESS_FORCED,
    STASH,
    SUBMODULE,
    SWITCH,
    TAG,
    WORKTREE,
    STATES_END,
};

#define OPERAND "<operand>"
#define OPTION "<option>"
#define MARKED_OPERAND "<marked>"
#define ANYTHING OPERAND "|" OPTION

#define IS(flags) .adds = (flags) >> LG_UNDO_SHIFT, .drops = UINT16_MAX
#define SAFE IS(LG_GIT_REVERSIBLE)
#define HARMS IS(LG_GIT_IRREVERSIBLE)
#define NEITHER IS(0)
#define SAME .drops = 0

#define FORCE "-f|--force|-ff|-fq|-qf|-fr|-rf|-fa|-af"
#define CHATTER "-q|--quiet|-v|--verbose|--progress|--no-progress"
#define TRACKING "-t|--track|--track=|--no-track"

/*
 * A word without a row makes the command neither safe nor harmful, which leaves it to the checkout
 * rule. So where an option can do harm, the harmless ones are listed. HARMS includes what may harm,
 * depending on the checkout; src/front can tell.
 */
static const struct row {
    enum state state;
    const char *words; /* between bars */
    union lg_git_step step;
} rows[] = {
    {START,
     "-C|-c|--git-dir|--work-tree|--namespace|--super-prefix|--config-env|--attr-source",
     {.next = START, .skips = true}},
    {START, OPTION, {.next = START}},

    /* These stop short of uncommitted work by themselves, and leave the old commit in a reflog. */
    {START, "add|stage|commit|pull|bisect", {SAFE}},
    {START, "merge|rebase|cherry-pick|revert|am", {SAFE, .next = CAN_BE_ABORTED}},
    {CAN_BE_ABORTED, "--abort|--abor|--abo|--ab|--a|--skip|--ski|--sk", {HARMS}},
    {CAN_BE_ABORTED, ANYTHING, {SAME, .next = CAN_BE_ABORTED}},

    {START, "gc|prune|filter-branch", {HARMS}},

    {START, "fetch", {SAFE, .next = FETCH}},
    {FETCH, "-P|--prune-tags", {HARMS}},
    {FETCH, ANYTHING, {SAME, .next = FETCH}},

    {START, "rm|mv", {SAFE, .next = SAFE_UNLESS_FORCED}},
    {SAFE_UNLESS_FORCED, FORCE, {HARMS}},
    {SAFE_UNLESS_FORCED, "--", {SAME}},
    {SAFE_UNLESS_FORCED,
     OPERAND "|" CHATTER "|-r|-k|-rq|-qr|--cached|--ignore-unmatch|--init|--recursive|--depth=",
     {SAME, .next = SAFE_UNLESS_FORCED}},

    {START, "checkout-index", {.next = HARMS_IF_FORCED}},
    {HARMS_IF_FORCED, FORCE, {HARMS}},
    {HARMS_IF_FORCED, ANYTHING, {.next = HARMS_IF_FORCED}},

    {START, "apply", {SAFE, .next = APPLY}},
    {APPLY, "-R|--reverse", {HARMS}},
    {APPLY,
     OPERAND "|" CHATTER "|-|-3|--3way|--cached|--index|--reject|--recount|--whitespace=|-p0|-p1",
     {SAME, .next = APPLY}},

    {START, "switch", {SAFE, .next = SWITCH}},
    {SWITCH, FORCE "|--discard-changes", {HARMS}},
    {SWITCH,
     OPERAND "|" CHATTER "|" TRACKING "|-|--|-c|-C|-qc|--create|--create=|--force-create|-d|"
             "--detach|--orphan|--guess|--no-guess",
     {SAME, .next = SWITCH}},

    /* `checkout NAME` overwrites a file of that name unless there is such a branch. */
    {START, "checkout", {.next = CHECKOUT}},
    {CHECKOUT, "-h|--help", {NEITHER}},
    {CHECKOUT, CHATTER, {.next = CHECKOUT}},
    {CHECKOUT, TRACKING "|-b|-B|-qb|--orphan|-d|--detach", {SAFE, .next = CHECKOUT_NEW_BRANCH}},
    {CHECKOUT, "-", {SAFE, .next = CHECKOUT_NO_PATHS}},
    {CHECKOUT, OPERAND, {HARMS, .next = CHECKOUT_NAME_SEEN}},
    {CHECKOUT, OPTION, {HARMS}},
    {CHECKOUT_NAME_SEEN, "--", {SAFE, .next = CHECKOUT_NO_PATHS}},
    {CHECKOUT_NAME_SEEN, "-b|-B|--detach", {SAFE, .next = CHECKOUT_NEW_BRANCH}},
    {CHECKOUT_NAME_SEEN, ANYTHING, {HARMS}},
    {CHECKOUT_NEW_BRANCH,
     OPERAND "|" CHATTER "|" TRACKING "|-b|-B",
     {SAME, .next = CHECKOUT_NEW_BRANCH}},
    {CHECKOUT_NEW_BRANCH, "--", {SAME, .next = CHECKOUT_NO_PATHS}},
    {CHECKOUT_NEW_BRANCH, OPTION, {HARMS}},
    {CHECKOUT_NO_PATHS, CHATTER, {SAME, .next = CHECKOUT_NO_PATHS}},
    {CHECKOUT_NO_PATHS, ANYTHING, {HARMS}},

    {START, "reset", {SAFE, .next = RESET}},
    {RESET, "--hard|--merge", {HARMS}},
    {RESET, "--", {SAME}},
    {RESET, OPERAND "|" CHATTER "|--soft|--mixed|--keep|-N", {SAME, .next = RESET}},

    {START, "restore", {HARMS, .next = RESTORE}},
    {RESTORE, "-h|--help", {NEITHER}},
    {RESTORE, "-S|--staged", {SAFE, .next = RESTORE}},
    {RESTORE, "--", {SAME}},
    {RESTORE, OPERAND "|" CHATTER "|-s|--source|--source=", {SAME, .next = RESTORE}},
    {RESTORE, OPTION, {HARMS}},

    {START, "clean", {HARMS, .next = CLEAN}},
    {CLEAN,
     "-h|--help|-n|--dry-run|-nd|-dn|-nx|-ndx|-nxd|-xdn|-dxn|-fn|-fdn|-nfd|-fdxn|-ndX",
     {NEITHER}},
    {CLEAN, "-X|-fX|-Xf|-fdX|-dfX|-Xdf|-Xfd", {SAFE, .next = CLEAN_IGNORED}},
    {CLEAN, "--", {SAME}},
    {CLEAN, "-e|--exclude|--exclude=", {HARMS}},
    {CLEAN, ANYTHING, {SAME, .next = CLEAN}},
    {CLEAN_IGNORED, OPERAND "|-q|-f|-d|-fd|-df|--", {SAME, .next = CLEAN_IGNORED}},
    {CLEAN_IGNORED, OPTION, {HARMS}},

    {START, "stash", {SAFE, .next = STASH}},
    {STASH, "drop|clear", {HARMS}},
    {STASH, OPTION "|push|save|pop|apply|branch", {SAFE}},

    {START, "branch", {SAFE, .next = BRANCH}},
    {BRANCH, FORCE "|-D|-M|-C|-df|-fd|-qD|-Dq", {HARMS}},
    {BRANCH,
     OPERAND "|" CHATTER "|" TRACKING "|--|-d|--delete|-m|--move|-c|--copy|-u|--set-upstream-to|"
             "--set-upstream-to=|--unset-upstream",
     {SAME, .next = BRANCH}},

    /* A tag has no reflog. */
    {START, "tag", {SAFE, .next = TAG}},
    {TAG, FORCE "|-d|--delete", {HARMS}},
    {TAG, "-m|-am|-sm|--message|-F", {SAME, .next = TAG, .skips = true}},
    {TAG, OPERAND "|-a|--annotate|-s|--sign|--message=", {SAME, .next = TAG}},

    {START, "push", {IS(LG_GIT_REVERSIBLE | LG_GIT_AS_CONFIGURED), .next = PUSH}},
    {PUSH,
     MARKED_OPERAND "|" FORCE "|-fu|-uf|--force-with-lease|--force-with-lease=|-d|--delete|"
                    "--mirror|--prune",
     {HARMS, .next = PUSH_FORCED}},
    {PUSH_FORCED, "-n|--dry-run", {NEITHER}},
    {PUSH_FORCED, ANYTHING, {SAME, .next = PUSH_FORCED}},
    {PUSH, "-o|--push-option", {SAME, .next = PUSH, .skips = true}},
    {PUSH,
     OPERAND "|" CHATTER "|--|-u|-qu|-uq|--set-upstream|--all|--branches|--tags|--follow-tags|"
             "--atomic|--porcelain|--verify|--no-verify|--push-option=|--thin|--no-thin|"
             "-4|-6|--signed|--signed=|--recurse-submodules=|--no-recurse-submodules",
     {SAME, .next = PUSH}},

    {START, "reflog", {.next = REFLOG}},
    {REFLOG, "expire|delete|drop", {HARMS}},

    {START, "remote", {.next = REMOTE}},
    {REMOTE, "update|prune", {SAFE}},
    /* Not --mirror, after which a plain push or fetch overwrites. */
    {REMOTE, "add", {SAFE, .next = REMOTE_ADD}},
    {REMOTE_ADD,
     OPERAND "|--|-f|--fetch|-t|--track|-m|--tags|--no-tags",
     {SAME, .next = REMOTE_ADD}},

    {START, "submodule", {.next = SUBMODULE}},
    {SUBMODULE, "-q|--quiet", {.next = SUBMODULE}},
    {SUBMODULE, "init|update|sync", {SAFE, .next = SAFE_UNLESS_FORCED}},
    {SUBMODULE, "deinit", {.next = HARMS_IF_FORCED}},

    {START, "worktree", {.next = WORKTREE}},
    {WORKTREE, "add|lock|unlock|prune", {SAFE}},
    {WORKTREE, "remove", {SAFE, .next = SAFE_UNLESS_FORCED}},
};

static __u64 word_hash(const char *word)
{
    if (same_string(word, MARKED_OPERAND))
        return LG_GIT_MARKED_OPERAND;
    if (same_string(word, OPERAND))
        return LG_GIT_ANY_OPERAND;
    return same_string(word, OPTION) ? LG_GIT_ANY_OPTION : git_hash(LG_GIT_WORD, word);
}

static const struct git_word *find(const struct git_word *words, size_t count, __u8 state,
                                   __u64 word)
{
    for (size_t i = 0; i < count; i++)
        if (words[i].hash == lg_git_step_key(state, word))
            return &words[i];
    return NULL;
}

static void add_row(const struct row *row, struct git_word **words, size_t *count)
{
    AUTO_FREE char *list = xstrdup(row->words);
    union lg_git_step step = row->step;

    step.exists = true;
    for (char *rest = list, *word; (word = strsep(&rest, "|"));)
        if (!find(*words, *count, row->state, word_hash(word)))
            *ARRAY_PUSH(*words, *count) =
                (struct git_word){lg_git_step_key(row->state, word_hash(word)), step.mark};
}

void git_undo_compile(struct git_word **words, size_t *count)
{
    for (const struct row *row = rows; row < rows + ARRAY_SIZE(rows); row++)
        add_row(row, words, count);
    for (enum state state = START; state < STATES_END; state++)
        add_row(&(struct row){state, ANYTHING, {NEITHER}}, words, count);
}

__u32 git_undo_read(char *const *arguments)
{
    AUTO_FREE struct git_word *words = NULL;
    union lg_git_step step = {.next = START};
    size_t count = 0;
    __u16 flags = 0;

    git_undo_compile(&words, &count);
    for (; step.next && *arguments; arguments++) {
        char first = **arguments;
        const struct git_word *found =
            find(words, count, step.next, git_hash(LG_GIT_WORD, *arguments));

        if (!found && (first == '+' || first == ':'))
            found = find(words, count, step.next, LG_GIT_MARKED_OPERAND);
        if (!found)
            found = find(words, count, step.next,
                         first == '-' ? LG_GIT_ANY_OPTION : LG_GIT_ANY_OPERAND);
        step.mark = found ? found->meaning : 0;
        flags = (flags & ~step.drops) | step.adds;
        arguments += step.skips && arguments[1];
    }
    return (__u32)flags << LG_UNDO_SHIFT;
}

char *git_setting_forces_push(const struct git_setting *setting)
{
    const char *refspec = setting->value ?: "";

    if (git_setting_is_true(setting))
        return git_subsection(setting->key, "remote", "mirror");
    /* A colon alone stands for the branches that both sides have. */
    return refspec[0] == '+' || (refspec[0] == ':' && refspec[1])
               ? git_subsection(setting->key, "remote", "push")
               : NULL;
}
