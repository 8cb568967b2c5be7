/* Changes to files. Each hook names its change, and each guard asks its rules in turn. */
#pragma once

#include "rules/cgroup_control.h"
#include "rules/checkout.h"
#include "rules/path.h"
#include "state/file_change.h"
#include "state/verdict.h"

GLOBAL int file_verdict(u32 guard, u32 rule, struct file_change *change, const struct anchor *shown)
{
    if (!change || !shown)
        return true;

    struct act act = {
        .source = change->dentry,
        .limit = shown->dentry,
        .anchor = shown->hash,
        .scope = change->scope,
        .detail = change->op,
        .kind = LG_KIND_FILE,
        /* An open creates, then opens, then truncates. */
        .stage = change->op == LG_OP_TRUNCATE ? 2 : change->op == LG_OP_WRITE,
        .part = change->part++,
        .refused = change->refused,
    };
    bool decided = verdict(guard, rule, &act, LG_KIND_FILE);

    change->refused = act.refused;
    return decided;
}

/* The event spells the path from the nearest of `anchors`. Without any, the name is one itself. */
INLINE bool file_decide(u32 guard, u32 rule, u32 anchors, struct file_change *change,
                        struct place *place)
{
    place->shown = (struct anchor){change->dentry, place->hash};
    if (anchors)
        place_trace(guard, &place->shown, anchors, 0);
    return file_verdict(guard, rule, change, &place->shown);
}

INLINE bool ask_checkout(u32 guard, struct file_change *change, struct place *place)
{
    bool is_free =
        !place->git_flags || (place->git_flags == LG_ANCHOR_WORK_TREE && !change->by_git);

    if (is_free && !place->own_flags)
        return false;
    place_find_git(guard, change, place);

    int answer = checkout_objects(guard, change, place);

    if (answer == CHECKOUT_DECLINES)
        return change->refused = true;
    return answer && file_decide(guard, LG_RULE_CHECKOUT, place->git_flags, change, place);
}

/* Returns true once the call has its verdict from this guard. A waived rule leaves it to the next.
 */
INLINE bool ask_file_rules(u32 id, u32 rules_on, struct file_change *change, struct place *place)
{
    if (rules_on & 1U << LG_RULE_PATH && path_objects(change, place) &&
        file_decide(id, LG_RULE_PATH, place->flags & LG_ANCHOR_PATH, change, place))
        return true;
    return rules_on & 1U << LG_RULE_CHECKOUT && ask_checkout(id, change, place);
}

#define DECIDED 0xff

/* Returns DECIDED, or else the name's origin if it lies in a work tree. */
GLOBAL int file_judge(u32 id, struct file_change *change)
{
    const struct lg_guard *guard = guard_get(id);
    struct place place;
    int origin = ORIGIN_UNKNOWN;

    if (!guard || !change)
        return DECIDED;
    place_find(place_edition(guard, id), change, &place);

    bool decided = ask_file_rules(id, guard->rules_on, change, &place);

    if (!change->refused && place.git_flags == LG_ANCHOR_WORK_TREE && origin_matters(change))
        origin = origin_note(id, change, &place, copy_number > 0);
    return decided ? DECIDED : origin;
}

INLINE int judge_one_name(const struct lg_task *job, struct file_change *change)
{
    if (job->flags & LG_TASK_PROOF)
        return -LG_PROOF_ERRNO;
    for_each_guard(id, job)
        file_judge(id, change);
    return change->refused ? -EPERM : 0;
}

INLINE int on_change(enum lg_file_op op, struct dentry *dentry)
{
    struct lg_task job;

    if (!job_of_current(&job))
        return 0;

    struct file_change change = change_by(&job);

    change_aim(&change, op, UNTRUSTED(dentry, dentry));
    return judge_one_name(&job, &change);
}

/* The LSM hook sees an exchange twice, once from each side. Either shows both names. */
INLINE bool mirrors_exchange(u64 from, u64 to)
{
    struct syscall call = syscall_current();
    struct lg_shared *state = shared_state();

    return SYSCALL_IS(call, RENAMEAT2) && syscall_argument(call, 4) & RENAME_EXCHANGE &&
           from > to && state && state->uses_lsm;
}

/* `outcomes` carries each guard's result for the old name over to the new one. */
INLINE void judge_one_end(const struct lg_task *job, struct file_change *change, u8 *outcomes)
{
    for_each_guard(id, job) {
        change->source_origin = *outcomes;
        *outcomes++ = change->source_origin == DECIDED ? DECIDED : file_judge(id, change);
    }
}

INLINE int on_two_names(enum lg_file_op from, struct dentry *old_name, enum lg_file_op to,
                        struct dentry *new_name)
{
    struct lg_task job;

    if (!job_of_current(&job) ||
        (to == LG_OP_MOVE_TO && mirrors_exchange(address_of(old_name), address_of(new_name))))
        return 0;

    struct file_change change = change_by(&job);
    u8 outcomes[LG_NESTING_MAX] = {0};

    change.other = address_of(new_name);
    change_aim(&change, from, UNTRUSTED(dentry, old_name));
    judge_one_end(&job, &change, outcomes);
    change.other = change.dentry;
    change_aim(&change, to, UNTRUSTED(dentry, new_name));
    judge_one_end(&job, &change, outcomes);
    return change.refused ? -EPERM : 0;
}

HOOK(file_open, struct file *file)
{
    struct lg_task job;

    /* Overlayfs truncates as it opens, even to read. */
    bool writes = file->f_flags & (O_ACCMODE | O_TRUNC);

    file = UNTRUSTED(file, file);

    struct dentry *dentry = file->f_path.dentry;

    if ((!writes && !is_named_config(dentry)) || !job_of_current(&job))
        return 0;
    if (!writes)
        return push_judge(&job, address_of(dentry));
    /* Until Linux 6.6, overlayfs opens the real file under the name that has just been judged. */
    if (file->f_inode != dentry->d_inode)
        return 0;
    if (dentry->d_sb->s_magic == CGROUP2_SUPER_MAGIC)
        return hook_result(cgroup_open_judge(address_of(dentry), &job));

    struct file_change change = change_by(&job);

    change_aim(&change, LG_OP_WRITE, dentry);
    change.exists = !(file->f_mode & FMODE_CREATED);
    return judge_one_name(&job, &change);
}

/* Only the write itself shows which process is being pulled into one of the job's cgroups. */
HOOK(file_permission, struct file *file, int mask)
{
    struct lg_task job;

    if (!(mask & MAY_WRITE))
        return 0;

    struct dentry *dentry = UNTRUSTED(file, file)->f_path.dentry;

    if (dentry->d_sb->s_magic != CGROUP2_SUPER_MAGIC || !job_of_current(&job))
        return 0;

    u64 moved = task_being_written();

    return moved ? hook_result(cgroup_move_judge(address_of(dentry), moved, &job)) : 0;
}

HOOK(inode_create, struct inode *parent, struct dentry *new_name)
{
    return on_change(LG_OP_CREATE, new_name);
}

HOOK(inode_mknod, struct inode *parent, struct dentry *new_name)
{
    return on_change(LG_OP_CREATE, new_name);
}

HOOK(inode_mkdir, struct inode *parent, struct dentry *new_name)
{
    return on_change(LG_OP_MKDIR, new_name);
}

HOOK(inode_symlink, struct inode *parent, struct dentry *new_name)
{
    return on_change(LG_OP_SYMLINK, new_name);
}

HOOK(inode_unlink, struct inode *parent, struct dentry *victim)
{
    return on_change(LG_OP_UNLINK, victim);
}

HOOK(inode_rmdir, struct inode *parent, struct dentry *victim)
{
    return on_change(LG_OP_RMDIR, victim);
}

HOOK(inode_link, struct dentry *old_name, struct inode *parent, struct dentry *new_name)
{
    return on_two_names(LG_OP_LINK_FROM, old_name, LG_OP_LINK_TO, new_name);
}

HOOK(inode_rename, struct inode *old_parent, struct dentry *old_name, struct inode *new_parent,
     struct dentry *new_name)
{
    return on_two_names(LG_OP_MOVE_FROM, old_name, LG_OP_MOVE_TO, new_name);
}

/* Every way to truncate comes through setattr too. */
INLINE enum lg_file_op op_of_setattr(const struct iattr *attributes)
{
    u32 changes = attributes->ia_valid;

    if (changes & ATTR_SIZE)
        return LG_OP_TRUNCATE;
    return changes & (ATTR_MODE | ATTR_UID | ATTR_GID) ? LG_OP_ATTRIBUTES : LG_OP_TIMES;
}

HOOK(inode_setattr, void *idmap, struct dentry *dentry, struct iattr *attributes)
{
    return on_change(op_of_setattr(attributes), dentry);
}

HOOK_OLD(inode_setattr, struct dentry *dentry, struct iattr *attributes)
{
    return on_change(op_of_setattr(attributes), dentry);
}

HOOK(inode_setxattr, void *idmap, struct dentry *dentry)
{
    return on_change(LG_OP_ATTRIBUTES, dentry);
}

HOOK(inode_removexattr, void *idmap, struct dentry *dentry)
{
    return on_change(LG_OP_ATTRIBUTES, dentry);
}

HOOK(inode_set_acl, void *idmap, struct dentry *dentry)
{
    return on_change(LG_OP_ATTRIBUTES, dentry);
}

HOOK(inode_remove_acl, void *idmap, struct dentry *dentry)
{
    return on_change(LG_OP_ATTRIBUTES, dentry);
}
