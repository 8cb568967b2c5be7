/*
 * What git may do in git's data: what loses nothing and moves nothing. Each intent opens only the
 * files that it needs, so a real change is refused at its first lock, before it has begun.
 */
#pragma once

#include "lib/name.h"
#include "subjects/files/files.h"
#include "subjects/git/git_command.h"

enum {
    /* A git directory -> the size of the stash's log before the job's backup, plus one. */
    MADE_BACKUP = MADE_OF_GIT,
    MADE_MOUNT_POINT,
};

/* Git replaces a file by renaming its lock over it. */
INLINE bool keeps_size(const struct file_change *change)
{
    return change->op == LG_OP_MOVE_TO &&
           size_plus_one(change->dentry) == size_plus_one(change->other);
}

INLINE bool only_locks(const struct file_change *change)
{
    return change->op != LG_OP_MOVE_TO && is_lock(change->dentry);
}

/* Inside a commit's hook the index goes by index.lock or next-index-N.lock. */
GLOBAL int index_change_passes(const struct file_change *change, u64 name)
{
    if (!change)
        return false;
    if (change->task_flags & LG_GIT_REFRESHES)
        return !NAME_IS(name, "index") || change->op == LG_OP_MOVE_TO;
    if (NAME_STARTS(name, "index.stash"))
        return (change->task_flags & LG_GIT_ADDS_OBJECTS) != 0;
    /* From here on, a new object could serve only a change that will be refused. */
    git_intents_change(change->task_flags & LG_GIT_LOCKS_INDEX ? 0 : LG_GIT_THWARTED,
                       LG_GIT_ADDS_OBJECTS);
    return change->task_flags & LG_GIT_LOCKS_INDEX && only_locks(change);
}

INLINE bool sets_what_was_set(u32 guard, u64 repository)
{
    const struct git_subject *setting = git_subject_of(bpf_get_current_task());

    return setting && setting->value == mark_get(guard, LG_MARK_GIT_SETTING,
                                                 lg_place_child(repository, setting->name));
}

/* The file's content cannot be read from here. Its size shows most changes since the survey. */
GLOBAL int config_change_passes(u32 guard, const struct file_change *change, u64 repository)
{
    if (!change)
        return false;

    u32 intents = change->task_flags;

    if (intents & LG_GIT_SETS &&
        (intents & LG_GIT_UNUSUAL || !sets_what_was_set(guard, repository)))
        return false;
    if (intents & LG_GIT_SYNCS_SUBMODULES && !mark_get(guard, LG_MARK_GIT_SYNCED, repository))
        return false;
    if (only_locks(change))
        return (intents & LG_GIT_LOCKS) != 0;
    /* Git writes the line in its own layout, which a person may not have used. */
    if (intents & LG_GIT_SETS && change->op == LG_OP_MOVE_TO &&
        size_plus_one(change->dentry) == mark_get(guard, LG_MARK_GIT_CONFIG, repository))
        return true;
    return intents & (LG_GIT_SETS | LG_GIT_UPDATES_SUBMODULES | LG_GIT_SYNCS_SUBMODULES) &&
           keeps_size(change);
}

/* The job may drop the top entry if that puts the stash's log back as it was before its backup. */
GLOBAL int stash_change_passes(u32 guard, const struct file_change *change, u64 repository,
                               u32 in_logs)
{
    if (!change)
        return false;
    if (change->task_flags & LG_GIT_STORES_BACKUP) {
        if (in_logs && change->op == LG_OP_WRITE)
            made_set(guard, MADE_BACKUP, repository, size_plus_one(change->dentry));
        return true;
    }

    u32 size_before = made_get(guard, MADE_BACKUP, repository);

    if (!(change->task_flags & LG_GIT_DROPS_TOP_STASH) || !size_before)
        return false;
    if (only_locks(change))
        return true;
    if (!in_logs || change->op != LG_OP_MOVE_TO || size_plus_one(change->other) != size_before)
        return false;
    git_intents_change(LG_GIT_STORES_BACKUP | LG_GIT_LOCKS, 0);
    return true;
}

/* Git 2.48 and later note a remote's default branch when they first fetch from it. */
INLINE bool notes_remote_head(const struct file_change *change, const struct place *place, u64 name)
{
    return NAME_IS(name, "HEAD") && !former_inode(change) &&
           dentry_parent(change->dentry) != place->git_child;
}

GLOBAL int ref_change_passes(u32 guard, const struct file_change *change, const struct place *place,
                             u32 in_logs)
{
    if (!change || !place)
        return false;

    u64 name = name_start(change->dentry);
    u32 intents = change->task_flags;

    if (intents & LG_GIT_LOCKS && (change->op == LG_OP_MKDIR || only_locks(change)))
        return true;
    if (NAME_IS(name, "stash") || NAME_STARTS(name, "stash.lock"))
        return stash_change_passes(guard, change, place->git.hash, in_logs);
    return intents & LG_GIT_FETCHES && notes_remote_head(change, place, name);
}

/* A fetch may make a shallow history whole, or write its limits again, but not cut a whole one. */
INLINE bool fetch_change_passes(const struct file_change *change, u64 name)
{
    if (NAME_IS(name, "shallow"))
        return change->op == LG_OP_UNLINK || keeps_size(change);
    return NAME_STARTS(name, "FETCH_HEAD") || NAME_STARTS(name, "shallow_");
}

INLINE bool git_data_change_passes(u32 guard, const struct file_change *change,
                                   const struct place *place)
{
    u32 intents = change->task_flags;

    /* After deleting a file, git tries to remove the directories above it, full or not. */
    if (change->op == LG_OP_RMDIR && intents & (LG_GIT_REFRESHES | LG_GIT_LOCKS))
        return true;
    if (!place->git_child)
        return false;

    u64 top = name_start(place->git_child);

    if (NAME_IS(top, "objects"))
        return intents & (LG_GIT_ADDS_OBJECTS | LG_GIT_TIDIES);
    if (NAME_IS(top, "refs") || NAME_IS(top, "logs"))
        return ref_change_passes(guard, change, place, NAME_IS(top, "logs"));
    if (NAME_STARTS(top, "index") || NAME_STARTS(top, "next-index") ||
        NAME_STARTS(top, "sharedindex"))
        return index_change_passes(change, top);
    if (NAME_IS(top, "config") || NAME_STARTS(top, "config.lock"))
        return config_change_passes(guard, change, place->git.hash);
    if (intents & LG_GIT_FETCHES && fetch_change_passes(change, top))
        return true;
    if (intents & LG_GIT_MERGES && NAME_STARTS(top, "ORIG_HEAD"))
        return true;
    return intents & LG_GIT_LOCKS && only_locks(change);
}
