/*
 * Stops a push from a protected checkout to one of its remotes. The exec shows the destination, but
 * not the repository. That shows when git reads its config, which it does before it connects.
 */
#pragma once

#include "core/verdict.h"
#include "lib/name.h"
#include "subjects/files/files.h"
#include "subjects/git/agent.h"

INLINE bool is_named_config(struct dentry *dentry)
{
    return dentry->d_name.len == sizeof("config") - 1 &&
           NAME_IS(inline_name_word(dentry), "config");
}

/* A child inherits the intent, and keeps it unless it runs git. */
GLOBAL int is_pushing(u64 task)
{
    const struct lg_task *entry = task_entry(task);

    return entry && entry->flags & LG_GIT_PUSHES && is_git(program_name(task));
}

/* The git whose push this process makes or receives, or 0. A shell may stand between the two. */
GLOBAL u64 pusher_of_current(void)
{
    u64 task = bpf_get_current_task();
    u64 comm = task + OFFSET_OF(task_struct, comm);

    if (is_pushing(task))
        return task;
    if (!NAME_STARTS(kernel_word(comm), "git-receive-pack"))
        return 0;
    task = FOLLOW(task_struct, task, real_parent);
    if (!is_pushing(task))
        task = FOLLOW(task_struct, task, real_parent);
    return is_pushing(task) ? task : 0;
}

/* The place of the protected repository that the push would harm a remote of, or 0. */
GLOBAL u64 push_source(u32 id, u64 pusher, u64 config)
{
    const struct lg_guard *guard = guard_get(id);

    if (!guard || !rule_on(guard, LG_RULE_CHECKOUT) || guards_agent(id))
        return 0;

    u64 place = heritage_of(id, dentry_parent(config)).hash;
    u64 surveyed_size = mark_get(id, LG_MARK_GIT_CONFIG, place);
    struct git_subject *push = git_subject_of(pusher);

    /* A path has many spellings, so a remote on this machine is also known where it receives. */
    if (pusher != bpf_get_current_task())
        return push && push->push_stage == PUSH_LEAVES_CHECKOUT
                   ? mark_get(id, LG_MARK_GIT_LOCAL_REMOTE, place)
                   : 0;
    if (!surveyed_size)
        return 0;
    if (!push || mark_get(id, LG_MARK_GIT_REMOTE, lg_place_child(place, push->name)))
        return place;
    /* Someone outside may have added a remote since. */
    if (push->is_plain_name && size_plus_one(config) != surveyed_size)
        return place;
    push->push_stage = PUSH_LEAVES_CHECKOUT;
    return 0;
}

GLOBAL int push_verdict(u32 guard, u64 source, struct act *act)
{
    if (!act || !source)
        return 0;
    act->part = 0;
    act->anchor = source;
    return verdict(guard, LG_RULE_CHECKOUT, act, LG_KIND_FILE);
}

/* Git reads its config several times, and one push gives one event. */
INLINE int push_judge(const struct lg_task *job, u64 config)
{
    u64 pusher = pusher_of_current();

    if (!pusher)
        return 0;

    struct git_subject *push = git_subject_of(pusher);
    struct act act = {.scope = job->scope, .kind = LG_KIND_FILE, .detail = LG_OP_PUSH};

    if (push && push->push_stage >= PUSH_LET_THROUGH)
        return hook_result(push->push_stage == PUSH_REFUSED ? -EPERM : 0);
    for_each_guard(id, job)
        push_verdict(id, push_source(id, pusher, config), &act);
    if (push && act.anchor)
        push->push_stage = act.refused ? PUSH_REFUSED : PUSH_LET_THROUGH;
    return hook_result(act.refused ? -EPERM : 0);
}
