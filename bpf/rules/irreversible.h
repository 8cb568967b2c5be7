/*
 * The irreversible rule: in a protected checkout, git may not destroy uncommitted work or history.
 * The exec shows the command, but not the repository. That shows when git reads its config, which
 * it does before it changes anything, and cannot do without.
 */
#pragma once

#include "rules/checkout_data.h"
#include "state/git_undo.h"
#include "state/place.h"
#include "state/verdict.h"

/* Whether the config is that of a repository in which this guard tells git's commands apart. */
GLOBAL int is_agents_repository(u32 guard, u64 config, u32 task_flags)
{
    if (!mark_get(guard, LG_MARK_GIT_UNDO, 0))
        return false;

    u64 place = heritage_of(guard, dentry_parent(config)).hash;

    /* The checkout rule lets a tool drop the backup that it made, and no other entry. */
    if (task_flags & LG_GIT_DROPS_TOP_STASH && made_get(guard, MADE_BACKUP, place))
        return false;
    return mark_get(guard, LG_MARK_GIT_CONFIG, place) != 0;
}

/* Returns whether it is refused. The event shows the command, which follows argc on the stack. */
GLOBAL int irreversible_verdict(u32 guard, u32 scope, u32 refused)
{
    bool compat = syscall_is_compat(syscall_current());
    u64 stack = READ_AT(task_struct, bpf_get_current_task(), mm, start_stack);
    struct act act = {
        .source = stack + (compat ? sizeof(u32) : sizeof(u64)),
        .scope = scope,
        .kind = LG_KIND_EXEC,
        .compat = compat,
        .refused = refused,
    };

    if (guard_has_rule(guard, LG_RULE_IRREVERSIBLE))
        verdict(guard, LG_RULE_IRREVERSIBLE, &act, LG_KIND_EXEC);
    return act.refused;
}

/* Git reads its config several times, and one command gives one event. */
INLINE bool irreversible_refuses(const struct lg_task *job, u64 config)
{
    bool is_judged = false, refused = false;

    if (!(job->flags & LG_GIT_IRREVERSIBLE))
        return job->flags & LG_GIT_STOPPED;
    for_each_guard(id, job)
        if (is_agents_repository(id, config, job->flags)) {
            refused = irreversible_verdict(id, job->scope, refused);
            is_judged = true;
        }
    if (is_judged)
        git_intents_change(refused ? LG_GIT_STOPPED : LG_GIT_REVERSIBLE, LG_GIT_UNDO_FLAGS);
    return refused;
}
