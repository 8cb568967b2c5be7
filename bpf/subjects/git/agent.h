/* What an agent's git may do beyond a test's: all that can be undone. */
#pragma once

#include "subjects/files/files.h"
#include "subjects/git/git_command.h"

INLINE bool guards_agent(u32 guard)
{
    return mark_get(guard, LG_MARK_GIT_UNDO, 0);
}

INLINE bool sets_program(u32 guard)
{
    const struct git_subject *setting = git_subject_of(bpf_get_current_task());

    return !setting || setting->is_shell_command ||
           mark_get(guard, LG_MARK_GIT_PROGRAM_KEY, setting->shape) ||
           mark_get(guard, LG_MARK_GIT_PROGRAM_KEY, setting->section);
}

/*
 * Whether the checkout rule leaves this git to its work. It keeps its say over maintenance, which
 * expires reflogs, over a setting that names a program, and over the data of a worktree whose
 * files could not be removed.
 */
GLOBAL int git_is_trusted(u32 guard, u32 intents)
{
    const u32 half_removed = LG_GIT_REMOVES_WORKTREE | LG_GIT_THWARTED;

    return guards_agent(guard) && !(intents & LG_GIT_TIDIES) &&
           (intents & half_removed) != half_removed &&
           !(intents & LG_GIT_SETS && sets_program(guard));
}

/* In a work tree, only a copy makes git's changes safe. */
INLINE bool agent_git_is_free(u32 guard, const struct file_change *change,
                              const struct place *place)
{
    return change->by_git && place->git_flags &&
           (place->git_flags != LG_ANCHOR_WORK_TREE || place->flags & LG_ANCHOR_COPIED) &&
           git_is_trusted(guard, change->task_flags);
}

INLINE void note_refused_removal(const struct file_change *change)
{
    if (change->refused && change->task_flags & LG_GIT_REMOVES_WORKTREE)
        git_intents_change(LG_GIT_THWARTED, 0);
}

struct worktree_search {
    struct anchor at;
    u32 guard;
    u32 found;
};

static long worktree_search_step(u32 index __attribute__((unused)), struct worktree_search *search)
{
    search->found = mark_get(search->guard, LG_MARK_GIT_NEW_WORKTREE, search->at.hash);
    anchor_climb(&search->at);
    return search->found || !search->at.dentry;
}

/* Outside its ground, an agent has the worktrees that it adds, and a push has its remote. */
GLOBAL int agent_may_write(u32 guard, const struct file_change *change, const struct place *place)
{
    if (!change || !place || !guards_agent(guard))
        return false;
    if (place->flags & LG_ANCHOR_REMOTE && change->task_flags & LG_GIT_BELOW_PUSH)
        return true;

    struct worktree_search search = {{change->dentry, place->hash}, guard, unknown_zero()};

    slow_loop(LOOP_MAX, worktree_search_step, &search);
    return search.found || (change->op == LG_OP_MKDIR && change->by_git &&
                            change->task_flags & LG_GIT_ADDS_WORKTREE &&
                            mark_set(guard, LG_MARK_GIT_NEW_WORKTREE, place->hash, true) == 0);
}
