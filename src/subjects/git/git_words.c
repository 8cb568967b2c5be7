#include "subjects/git/git_words.h"

#include <string.h>

#include "base/alloc.h"
#include "base/text.h"

enum state {
    END,
    GLOBAL_OPTIONS = LG_GIT_FIRST_STATE,
    COMMIT,
    CONFIG,
    CONFIG_KEY_SEEN,
    CONFIG_VALUE_SEEN,
    DRY_RUN,
    MAINTENANCE,
    PUSH,
    PUSH_DESTINATION_SEEN,
    REFLOG,
    REMOTE,
    STASH,
    STASH_DROP,
    STASH_STORE,
    SUBMODULE,
    UPDATE_INDEX,
    WORKTREE,
};

#define OPERAND "<operand>"
#define OPTION "<option>"
#define MARKED_OPERAND "<marked>"
#define ANYTHING OPERAND "|" OPTION

#define PUSH_VALUES "-o|--push-option|--repo|--receive-pack|--exec|--recurse-submodules"
#define PUSH_DRY "-n|--dry|--dry-run|-nf|-fn|-nq|-qn|-nu|-un|-nv|-vn|-h|--help"
/* Any other option may be a cluster or an abbreviation that forces or deletes. */
#define PUSH_HARMLESS                                                                              \
    "--|:|-q|--quiet|-v|--verbose|--progress|--no-progress|-u|-qu|-uq|-uv|-vu|--set-upstream|--"   \
    "all|"                                                                                         \
    "--branches|--tags|--follow-tags|--no-follow-tags|--atomic|--no-atomic|--porcelain|--verify|"  \
    "--no-verify|--push-option=|--repo=|--receive-pack=|--exec=|--thin|--no-thin|-4|-6|--ipv4|"    \
    "--ipv6|--signed|--signed=|--no-signed|--recurse-submodules=|--no-recurse-submodules|"         \
    "--force-with-lease|--force-with-lease=|--no-force-with-lease|--force-if-includes|"            \
    "--no-force-if-includes|--no-force|--stateless-rpc|--helper-status|--stdin"

/* Whatever is misread must end with fewer rights: so with no intent, or as a push. */
static const struct row {
    enum state state;
    const char *words; /* between bars */
    union lg_git_step step;
} rows[] = {
    {GLOBAL_OPTIONS,
     "-C|-c|--git-dir|--work-tree|--namespace|--super-prefix|--config-env|--attr-source|"
     "--shallow-file",
     {.next = GLOBAL_OPTIONS, .skips = true}},
    {GLOBAL_OPTIONS, OPTION, {.next = GLOBAL_OPTIONS}},

    {GLOBAL_OPTIONS, "status|diff|describe", {.adds = LG_GIT_REFRESHES}},
    {GLOBAL_OPTIONS, "write-tree", {.adds = LG_GIT_REFRESHES | LG_GIT_ADDS_OBJECTS}},
    /* `log` and `show` make objects for --remerge-diff. */
    {GLOBAL_OPTIONS,
     "hash-object|commit-tree|mktree|mktag|merge-tree|index-pack|unpack-objects|log|show",
     {.adds = LG_GIT_ADDS_OBJECTS}},
    {GLOBAL_OPTIONS, "add|stage", {.adds = LG_GIT_LOCKS_INDEX | LG_GIT_ADDS_OBJECTS}},
    {GLOBAL_OPTIONS, "update-ref", {.adds = LG_GIT_LOCKS}},
    {GLOBAL_OPTIONS, "fetch", {.adds = LG_GIT_FETCHES | LG_GIT_LOCKS | LG_GIT_ADDS_OBJECTS}},
    {GLOBAL_OPTIONS, "merge", {.adds = LG_GIT_MERGES | LG_GIT_LOCKS}},

    {GLOBAL_OPTIONS, "rm|mv", {.next = DRY_RUN}},
    {DRY_RUN, "-n|--dry-run", {.adds = LG_GIT_LOCKS_INDEX, .next = DRY_RUN}},
    {DRY_RUN, "--no-dry-run", {.drops = LG_GIT_LOCKS_INDEX, .next = DRY_RUN}},
    {DRY_RUN, "--", {.next = END}},
    {DRY_RUN, ANYTHING, {.next = DRY_RUN}},

    {GLOBAL_OPTIONS, "commit", {.next = COMMIT}},
    {COMMIT,
     "--dry-run|--short|--porcelain|--long",
     {.adds = LG_GIT_REFRESHES | LG_GIT_ADDS_OBJECTS, .next = COMMIT}},
    {COMMIT, "--no-dry-run", {.drops = LG_GIT_INTENTS}},
    {COMMIT, "-m|-am|-qm|-qam|--message", {.next = COMMIT, .skips = true}},
    {COMMIT, "--", {.next = END}},
    {COMMIT, ANYTHING, {.next = COMMIT}},

    /* `stash create` runs it on a scratch index. */
    {GLOBAL_OPTIONS, "update-index", {.adds = LG_GIT_ADDS_OBJECTS, .next = UPDATE_INDEX}},
    {UPDATE_INDEX,
     "--refresh|--really-refresh|-q|--unmerged|--ignore-missing|--ignore-submodules|--verbose|--",
     {.adds = LG_GIT_REFRESHES, .next = UPDATE_INDEX}},
    {UPDATE_INDEX, "--again|-g", {.adds = LG_GIT_LOCKS_INDEX, .drops = LG_GIT_REFRESHES}},
    {UPDATE_INDEX, ANYTHING, {.drops = LG_GIT_REFRESHES}},

    {GLOBAL_OPTIONS, "stash", {.next = STASH}},
    {STASH, "create", {.adds = LG_GIT_REFRESHES | LG_GIT_ADDS_OBJECTS}},
    {STASH, "store", {.next = STASH_STORE}},
    {STASH_STORE, OPTION, {.next = STASH_STORE}},
    /* The first word of the message of a backup that is dropped again. */
    {STASH_STORE, "lint-staged ", {.adds = LG_GIT_STORES_BACKUP | LG_GIT_LOCKS}},
    {STASH, "drop", {.adds = LG_GIT_DROPS_TOP_STASH, .next = STASH_DROP}},
    {STASH_DROP, "-q|--quiet|0|stash@{0}|refs/stash@{0}", {.next = STASH_DROP}},
    {STASH_DROP, ANYTHING, {.drops = LG_GIT_INTENTS}},

    {GLOBAL_OPTIONS, "config", {.adds = LG_GIT_LOCKS, .next = CONFIG}},
    {CONFIG,
     "set|--local|--replace-all|--all|--bool|--int|--path|--type=|--file=|--",
     {.next = CONFIG}},
    {CONFIG, "--type|--file|-f", {.next = CONFIG, .skips = true}},
    {CONFIG,
     "get|list|unset|rename-section|remove-section|--get|--get-all|--get-regexp|--unset|--unset-"
     "all|--rename-section|--remove-section",
     {.next = END}},
    {CONFIG, OPTION, {.adds = LG_GIT_UNUSUAL, .next = CONFIG}},
    {CONFIG, OPERAND, {.keeps = LG_GIT_KEY, .next = CONFIG_KEY_SEEN}},
    {CONFIG_KEY_SEEN,
     ANYTHING,
     {.adds = LG_GIT_SETS, .keeps = LG_GIT_VALUE, .next = CONFIG_VALUE_SEEN}},
    {CONFIG_VALUE_SEEN, ANYTHING, {.adds = LG_GIT_UNUSUAL}},

    /* A remote's name stands for the key of its URL. */
    {GLOBAL_OPTIONS, "remote", {.next = REMOTE}},
    {REMOTE, "set-url", {.adds = LG_GIT_LOCKS, .next = CONFIG}},

    {GLOBAL_OPTIONS, "submodule--helper", {.next = SUBMODULE}},
    {SUBMODULE, "update|ensure-core-worktree", {.adds = LG_GIT_UPDATES_SUBMODULES | LG_GIT_LOCKS}},
    {SUBMODULE, "sync", {.adds = LG_GIT_SYNCS_SUBMODULES | LG_GIT_LOCKS}},

    {GLOBAL_OPTIONS, "maintenance", {.next = MAINTENANCE}},
    {MAINTENANCE, "run", {.adds = LG_GIT_DESTROYS, .next = MAINTENANCE}},
    {MAINTENANCE, "--quiet|--no-quiet", {.next = MAINTENANCE}},
    {MAINTENANCE, "--auto", {.adds = LG_GIT_TIDIES, .drops = LG_GIT_DESTROYS}},

    {GLOBAL_OPTIONS, "gc|prune|repack|filter-branch", {.adds = LG_GIT_DESTROYS}},
    {GLOBAL_OPTIONS, "reflog", {.next = REFLOG}},
    {REFLOG, "expire|drop", {.adds = LG_GIT_DESTROYS}},

    {GLOBAL_OPTIONS, "clean", {.adds = LG_GIT_CLEANS}},
    {GLOBAL_OPTIONS, "worktree", {.next = WORKTREE}},
    {WORKTREE, "add", {.adds = LG_GIT_ADDS_WORKTREE}},
    {WORKTREE, "remove", {.adds = LG_GIT_REMOVES_WORKTREE}},

    {GLOBAL_OPTIONS,
     "push|send-pack|http-push",
     {.adds = LG_GIT_PUSHES | LG_GIT_BELOW_PUSH, .next = PUSH}},
    {PUSH, PUSH_VALUES, {.next = PUSH, .skips = true}},
    {PUSH, PUSH_DRY, {.drops = LG_GIT_PUSHES, .next = PUSH}},
    {PUSH, "--no-dry-run", {.adds = LG_GIT_PUSHES, .next = PUSH}},
    {PUSH, PUSH_HARMLESS, {.next = PUSH}},
    {PUSH, OPTION, {.adds = LG_GIT_FORCES, .next = PUSH}},
    {PUSH, OPERAND, {.keeps = LG_GIT_DESTINATION, .next = PUSH_DESTINATION_SEEN}},
    {PUSH_DESTINATION_SEEN, PUSH_VALUES, {.next = PUSH_DESTINATION_SEEN, .skips = true}},
    {PUSH_DESTINATION_SEEN, PUSH_DRY, {.drops = LG_GIT_PUSHES, .next = PUSH_DESTINATION_SEEN}},
    {PUSH_DESTINATION_SEEN, "--no-dry-run", {.adds = LG_GIT_PUSHES, .next = PUSH_DESTINATION_SEEN}},
    {PUSH_DESTINATION_SEEN, PUSH_HARMLESS "|" OPERAND, {.next = PUSH_DESTINATION_SEEN}},
    {PUSH_DESTINATION_SEEN,
     MARKED_OPERAND "|" OPTION,
     {.adds = LG_GIT_FORCES, .next = PUSH_DESTINATION_SEEN}},
};

__u64 git_hash(enum lg_git_text kind, const char *text)
{
    struct lg_git_hash hash = {.value = LG_TEXT_SEED, .exact = LG_TEXT_SEED, .text = kind};

    while (*text && lg_git_hash_step(&hash, *text))
        text++;
    return hash.value;
}

static __u64 word_hash(const char *word)
{
    if (same_string(word, MARKED_OPERAND))
        return LG_GIT_MARKED_OPERAND;
    if (same_string(word, OPERAND))
        return LG_GIT_ANY_OPERAND;
    return same_string(word, OPTION) ? LG_GIT_ANY_OPTION : git_hash(LG_GIT_WORD, word);
}

struct git_word *git_words_compile(size_t *count)
{
    struct git_word *words = NULL;

    *count = 0;
    for (const struct row *row = rows; row < rows + ARRAY_SIZE(rows); row++) {
        AUTO_FREE char *list = xstrdup(row->words);
        union lg_git_step step = row->step;

        step.exists = true;
        for (char *rest = list, *word; (word = strsep(&rest, "|"));)
            *ARRAY_PUSH(words, *count) =
                (struct git_word){lg_git_step_key(row->state, word_hash(word)), step.mark};
    }
    return words;
}
